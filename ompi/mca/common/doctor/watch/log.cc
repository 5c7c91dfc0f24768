// Keeps a bounded number of distinct lines, and prefers the grave ones.
#include "session.h"
#include "watch/taps.h"

#include <cstdio>

namespace doctor {
namespace {

constexpr size_t most_lines = 24;
constexpr size_t longest_line = 600;
constexpr int patience = 4000;

std::atomic<int> lines_heard{0};
thread_local bool recording = false;

// Drops the "path/file.c:123:" that components put in front.
std::string without_source_position(std::string_view text)
{
    const size_t position = std::min(text.find(".c:"), text.find(".h:"));
    if (position != std::string_view::npos && position < text.find(' ')) {
        text.remove_prefix(std::min(text.find_first_not_of("0123456789: -", position + 3), text.size()));
    }
    return join(split(text, " \n"), " ");
}

bool alike(std::string_view a, std::string_view b)
{
    const auto both_digits = [](char x, char y) { return x == y || (isxdigit(x) != 0 && isxdigit(y) != 0); };
    return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), both_digits);
}

bool file_under(std::vector<LogLine> &log, const LogLine &line)
{
    // Errors that differ only in addresses and ids are one error.
    LogLine *same = find_in(log, [&](const LogLine &old) {
        return line.level == Level::detail ? old.text == line.text : alike(old.text, line.text);
    });
    if (same != nullptr) {
        same->repeats++;
        return false;
    }
    if (log.size() == most_lines) {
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

} // namespace

bool hears_verbose_lines()
{
    return on_init_thread() && session().activity.candidate != no_candidate && !recording && lines_heard < patience;
}

bool has_patience()
{
    return session().watching && !recording && lines_heard < patience;
}

void renew_patience()
{
    lines_heard = 0;
}

bool record_line(const char *source, Level level, std::string_view text, std::string_view topic) noexcept
{
    bool is_new = false;
    lines_heard++;
    recording = true;
    guarded([&] {
        Session &state = session();
        const LogLine line{source, level, std::string(topic), shorten(without_source_position(text), longest_line)};
        if (line.text.empty() && topic.empty()) {
            return;
        }
        const int index = on_init_thread() ? state.activity.candidate : no_candidate;
        if (index != no_candidate) {
            is_new = file_under(state.facts.candidates.at(static_cast<size_t>(index)).log, line);
        } else {
            is_new = file_under(state.initialising ? state.facts.log : state.facts.late_log, line);
        }
    });
    recording = false;
    return is_new;
}

bool record_formatted(const char *source, Level level, const char *format, va_list arguments) noexcept
{
    const int saved_errno = errno;
    char text[1024];
    va_list copy;
    va_copy(copy, arguments);
    vsnprintf(text, sizeof text, format, copy);
    va_end(copy);
    const bool is_new = record_line(source, level, text);
    errno = saved_errno;
    return is_new;
}

} // namespace doctor
