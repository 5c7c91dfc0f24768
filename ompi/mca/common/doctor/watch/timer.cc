#include "watch/timer.h"

#include "facts/queries.h"
#include "probes/probes.h"
#include "session.h"
#include "speak/examine.h"

#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace doctor {
namespace {

// In timeouts since the end of MPI_Init. A connection is reported when two looks in a row find it waiting.
constexpr double looks[] = {0.25, 1, 2, 3, 6};

// Each session's thread runs while this holds the value that it was started with, or that plus one for the
// time after MPI_Init. A futex leaves nothing locked in a forked child, as a condition variable could.
std::atomic<unsigned> stage{0};

void advance(unsigned value)
{
    stage = value;
    syscall(SYS_futex, &stage, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

// False as soon as the stage has changed.
bool sleep_until(double time, unsigned during)
{
    for (double left = time - now(); left > 0 && stage == during; left = time - now()) {
        const auto seconds = static_cast<time_t>(left);
        const timespec span{seconds, static_cast<long>((left - static_cast<double>(seconds)) * 1e9)};
        syscall(SYS_futex, &stage, FUTEX_WAIT_PRIVATE, during, &span, nullptr, 0);
    }
    return stage == during;
}

void watch_init(unsigned during, int timeout)
{
    for (double deadline = now() + timeout; sleep_until(deadline, during);) {
        bool stuck = false;
        guarded([&] {
            // Between steps the rank waits for other ranks, which is not being stuck.
            const Activity &activity = session().activity;
            deadline = (activity.step == Step::none ? now() : activity.since) + timeout;
            stuck = deadline <= now();
        });
        if (stuck) {
            examine_stall({FailureKind::stall, Step::none, "", "", "", "", 0, 0, "", {}, timeout},
                          display_connections(Machine()));
            sleep_until(now() + 1e9, during);
        }
    }
}

void watch_connections(unsigned during, int timeout)
{
    const double start = now();
    std::vector<Connection> earlier;
    double earlier_time = start;
    for (const double look : looks) {
        if (!sleep_until(start + look * timeout, during)) {
            return;
        }
        std::vector<Connection> waiting = unanswered_connections(Machine());
        std::vector<Connection> stuck;
        for (Connection connection : waiting) {
            connection.seconds = static_cast<int>(now() - earlier_time);
            if (any_in(earlier, [&](const Connection &old) { return old.from == connection.from; })) {
                stuck.push_back(connection);
            }
        }
        if (!stuck.empty()) {
            examine_stall({FailureKind::stall, Step::run, "", "", "", "", 0, 0, "", {}, stuck[0].seconds}, stuck);
            return;
        }
        earlier.swap(waiting);
        earlier_time = now();
    }
}

void *run(void *started_with)
{
    const auto during = static_cast<unsigned>(reinterpret_cast<uintptr_t>(started_with));
    int timeout = 0;
    prctl(PR_SET_NAME, "ompi-doctor");
    guarded([&] { timeout = session().options.timeout; });
    try {
        watch_init(during, timeout);
        watch_connections(during + 1, timeout);
    } catch (const std::exception &) { // Without memory there is no more to watch.
    }
    return nullptr;
}

} // namespace

void start_timer()
{
    stop_timer();
    if (session().options.timeout > 0 && !start_thread(run, reinterpret_cast<void *>(uintptr_t{stage}))) {
        session().facts.not_checked.emplace_back("hangs, since no thread could be started");
    }
}

void watch_first_connections()
{
    advance(stage + (spans_hosts(session().facts) ? 1 : 2));
}

void stop_timer()
{
    advance(stage + 2);
}

} // namespace doctor
