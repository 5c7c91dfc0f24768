#include "facts/log_lines.h"

namespace doctor {
namespace {

bool alike(std::string_view a, std::string_view b)
{
    const auto both_digits = [](unsigned char x, unsigned char y) {
        return x == y || (isxdigit(x) != 0 && isxdigit(y) != 0);
    };
    return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), both_digits);
}

} // namespace

std::string tidy_log_line(std::string_view text)
{
    const size_t position = std::min(text.find(".c:"), text.find(".h:"));
    if (position != std::string_view::npos && position < text.find(' ')) {
        text.remove_prefix(std::min(text.find_first_not_of("0123456789: -", position + 3), text.size()));
    }
    std::string line(trim(text, " \n"));
    std::replace(line.begin(), line.end(), '\n', ' ');
    line.erase(std::unique(line.begin(), line.end(), [](char a, char b) { return a == ' ' && b == ' '; }), line.end());
    return shorten(line, longest_log_line);
}

std::string condense_help(std::string_view text)
{
    std::string opening;
    Strings details;
    bool in_opening = true;
    for (const std::string &line : lines_of(text)) {
        const std::string_view words = trim(line, " \t");
        const bool labelled = line[0] == ' ' || (contains(words.substr(0, 24), ": ") && !in_opening);
        if (words.empty() || starts_with(words, "-----")) {
            in_opening = in_opening && opening.empty();
        } else if (labelled && !opening.empty()) {
            details.emplace_back(words);
        } else if (in_opening) {
            opening.append(opening.empty() ? "" : " ").append(words);
        }
    }
    return shorten(before(opening, ".  "), 240) + (details.empty() ? "" : " (" + join(details, "; ") + ")");
}

bool add_log_line(std::vector<LogLine> &log, const LogLine &line)
{
    // Errors that differ only in addresses and ids are one error.
    LogLine *same = find_in(log, [&](const LogLine &old) {
        return old.level >= line.level &&
               (line.level == Level::detail ? old.text == line.text : alike(old.text, line.text));
    });
    if (same != nullptr) {
        same->repeats++;
        return false;
    }
    if (log.size() == most_log_lines) {
        const auto lightest =
            std::min_element(log.begin(), log.end(), [](auto &a, auto &b) { return a.level < b.level; });
        // Of errors the first say most, and of verbose lines the last.
        if (lightest->level != Level::detail && lightest->level >= line.level) {
            return false;
        }
        log.erase(lightest);
    }
    log.push_back(line);
    return true;
}

} // namespace doctor
