#include "watch/log.h"

#include "facts/log_lines.h"

#include <cstdio>

namespace doctor {
namespace {

constexpr int patience = 4000;
// The lock's holder may be waiting for this very thread, if it is PMIx's or UCX's; and in a forked child the
// holder may be gone. So a line is dropped rather than waited for.
constexpr double lock_patience = 0.05;

std::atomic<int> lines_heard{0};
thread_local bool recording = false;

} // namespace

bool hears_verbose_lines(const Journal &journal)
{
    return journal.on_init_thread() && journal.activity.candidate != no_candidate && !recording &&
           lines_heard < patience;
}

bool has_patience(const Journal &journal)
{
    return journal.watching && !recording && lines_heard < patience;
}

void renew_patience()
{
    lines_heard = 0;
}

bool record_line(Journal &journal, const char *source, Level level, std::string_view text,
                 std::string_view topic) noexcept
{
    bool is_new = false;
    const Lock lock = journal.lock_within(lock_patience);
    if (!lock.owns_lock()) {
        lines_heard += patience / 10;
        return false;
    }
    lines_heard++;
    recording = true;
    journal.guarded([&] {
        const LogLine line{source, level, std::string(topic), tidy_log_line(text)};
        if (line.text.empty() && topic.empty()) {
            return;
        }
        const int index = journal.on_init_thread() ? journal.activity.candidate : no_candidate;
        if (index != no_candidate) {
            is_new = add_log_line(journal.candidate(index).log, line);
        } else {
            is_new = add_log_line(journal.initialising ? journal.facts.log : journal.facts.late_log, line);
        }
    });
    recording = false;
    return is_new;
}

bool record_formatted(Journal &journal, const char *source, Level level, const char *format, va_list arguments) noexcept
{
    const int saved_errno = errno;
    char text[1024];
    va_list copy;
    va_copy(copy, arguments);
    vsnprintf(text, sizeof text, format, copy);
    va_end(copy);
    const bool is_new = record_line(journal, source, level, text);
    errno = saved_errno;
    return is_new;
}

} // namespace doctor
