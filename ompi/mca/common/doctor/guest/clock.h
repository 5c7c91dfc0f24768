// Time, and waiting with a limit. Every wait is a futex, which Open MPI's own threads use in every job. It needs no
// memory and leaves nothing locked in a forked child, so all of this is safe in a signal handler.
#pragma once

#include <algorithm>
#include <atomic>

namespace doctor {

double now();

class Deadline {
public:
    static Deadline in(double seconds) { return {now(), seconds}; }
    static Deadline never() { return in(1e9); }

    double left() const { return start_ + seconds_ - now(); }
    bool has_passed() const { return left() <= 0; }
    // The moment at which that share of the whole time is spent.
    Deadline share(double fraction) const { return {start_, seconds_ * fraction}; }
    // That many seconds from now, unless this deadline comes first.
    Deadline within(double seconds) const { return in(std::min(seconds, left())); }

private:
    Deadline(double start, double seconds) : start_(start), seconds_(seconds) {}

    double start_;
    double seconds_;
};

// Wakes the threads that wait for something to change. Keeps errno.
class Bell {
public:
    void ring();
    unsigned rings() const { return rings_; }
    // Returns once the count differs from `heard`, at the deadline, or for no reason.
    void wait(unsigned heard, Deadline deadline);

    template <class Test> bool wait_until(Test done, Deadline deadline)
    {
        for (unsigned heard = rings(); !done() && !deadline.has_passed(); heard = rings()) {
            wait(heard, deadline);
        }
        return done();
    }

private:
    std::atomic<unsigned> rings_{0};
};

void sleep_until(Deadline deadline);

} // namespace doctor
