#include "guest/clock.h"

#include <cerrno>
#include <climits>
#include <ctime>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace doctor {

double now()
{
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

void Bell::ring()
{
    const int saved_errno = errno;
    rings_++;
    syscall(SYS_futex, &rings_, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
    errno = saved_errno;
}

void Bell::wait(unsigned heard, Deadline deadline)
{
    const int saved_errno = errno;
    const double left = std::max(deadline.left(), 0.0);
    const auto seconds = static_cast<time_t>(left);
    const timespec span{seconds, static_cast<long>((left - static_cast<double>(seconds)) * 1e9)};
    syscall(SYS_futex, &rings_, FUTEX_WAIT_PRIVATE, heard, &span, nullptr, 0);
    errno = saved_errno;
}

void sleep_until(Deadline deadline)
{
    Bell().wait_until([] { return false; }, deadline);
}

} // namespace doctor
