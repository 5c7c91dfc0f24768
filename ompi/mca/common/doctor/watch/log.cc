// Files the lines that the taps hear.
#include "facts/log_lines.h"
#include "session.h"
#include "watch/taps.h"

#include <cstdio>

namespace doctor {
namespace {

constexpr int patience = 4000;

std::atomic<int> lines_heard{0};
thread_local bool recording = false;

// The lock's holder may be waiting for this very thread, if it is PMIx's or UCX's; and in a forked child the
// holder may be gone. So a line is dropped rather than waited for.
std::unique_lock<std::recursive_mutex> lock_if_free()
{
    std::unique_lock lock(session().lock, std::try_to_lock);
    for (int tries = 0; !lock.owns_lock() && tries < 100; tries++) {
        const int saved_errno = errno;
        sleep_for(0.001);
        errno = saved_errno;
        lock = std::unique_lock(session().lock, std::try_to_lock);
    }
    return lock;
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
    const auto lock = lock_if_free();
    if (!lock.owns_lock()) {
        lines_heard += patience / 10;
        return false;
    }
    lines_heard++;
    recording = true;
    guarded([&] {
        Session &state = session();
        const LogLine line{source, level, std::string(topic), tidy_log_line(text)};
        if (line.text.empty() && topic.empty()) {
            return;
        }
        const int index = on_init_thread() ? state.activity.candidate : no_candidate;
        if (index != no_candidate) {
            is_new = add_log_line(state.facts.candidates.at(static_cast<size_t>(index)).log, line);
        } else {
            is_new = add_log_line(state.initialising ? state.facts.log : state.facts.late_log, line);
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
