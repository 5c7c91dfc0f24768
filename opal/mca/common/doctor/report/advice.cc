#include "report/advice.h"

#include "report/topics.h"

namespace doctor {
namespace {

constexpr size_t most_lines = 20;
constexpr size_t longest_line = 400;
constexpr size_t most_flaws = 10;

bool is_code(const std::string &name)
{
    return !raw_phrase(name, "title").empty();
}

// The name in a line that starts a topic. Indented brackets are text, unless they hold a code.
std::optional<std::string> topic_name(const std::string &line)
{
    const std::string bare(trim(before(line, "#")));
    if (!starts_with(bare, "[") || !contains(bare, "]") || !between(bare, "]", "").empty()) {
        return std::nullopt;
    }
    const std::string name = lower(trim(between(bare, "[", "]")));
    return line[0] == '[' || is_code(name) ? std::optional(name) : std::nullopt;
}

std::string unknown_topic(const std::string &name)
{
    Strings codes;
    for (const Topic &topic : all_topics()) {
        codes.push_back(topic.code);
    }
    const std::string nearest = nearest_name(replace_all(name, "_", "-"), codes);
    return "the topic [" + shorten(name, 80) + "] matches no code" +
           (nearest.empty() ? "" : ", and probably means [" + nearest + "]");
}

Strings tidy_lines(std::string_view text)
{
    std::string tidy = replace_all(std::string(text), "\ufeff", "");
    tidy = replace_all(replace_all(tidy, "\r\n", "\n"), "\r", "\n");
    return lines_of(replace_all(replace_all(tidy, "\t", "    "), "\u00a0", " "));
}

} // namespace

SiteAdvice parse_site_advice(const AdviceFile &file)
{
    SiteAdvice advice;
    if (!file.error.empty() || file.text.find('\0') != std::string::npos) {
        advice.error = "The site's advice in " + shorten(file.path, 200) + " cannot be read: " +
                       (file.error.empty() ? "it is UTF-16 or no text at all; save it as UTF-8" : file.error) + ".";
        return advice;
    }
    Strings unshown;
    Strings *topic = nullptr;
    size_t number = 0;
    const auto flaw = [&](const auto &describe) {
        if (advice.flaws.size() < most_flaws) {
            advice.flaws.push_back("line " + std::to_string(number) + ": " + describe());
        }
    };
    for (const std::string &line : tidy_lines(file.text)) {
        number++;
        const std::string content = line.substr(0, line.find_last_not_of(' ') + 1);
        if (const auto name = topic_name(line)) {
            topic = is_code(*name) ? &advice.topics[*name] : &unshown;
            if (topic == &unshown) {
                flaw([&] { return unknown_topic(*name); });
            }
        } else if (starts_with(line, "#") || topic == &unshown ||
                   (content.empty() && (topic == nullptr || topic->empty() || topic->back().empty()))) {
            continue;
        } else if (topic == nullptr) {
            flaw([] { return "text stands before the first [code], and is never shown"; });
            topic = &unshown;
        } else if (topic->size() < most_lines) {
            topic->push_back(shorten(content, longest_line));
        } else if (!content.empty()) {
            flaw([] { return "a topic is cut after 20 lines"; });
            topic = &unshown;
        }
    }
    for (auto &[code, lines] : advice.topics) {
        if (!lines.empty() && lines.back().empty()) {
            lines.pop_back();
        }
    }
    return advice;
}

void add_site_advice(const SiteAdvice &advice, const std::string &note, Findings &findings)
{
    for (Finding &finding : findings) {
        const auto topic = advice.topics.find(finding.code);
        if (topic != advice.topics.end()) {
            finding.site_advice = topic->second;
        } else if (!advice.error.empty() && finding.site_advice.empty()) {
            finding.site_advice = {advice.error};
        }
        if (finding.severity == Severity::error && !note.empty()) {
            add_unique(finding.site_advice, shorten(note, longest_line));
        }
    }
}

} // namespace doctor
