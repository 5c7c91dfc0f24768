// How long the doctor may keep one of the program's threads waiting: so long in all, however often it speaks.
#pragma once

#include "guest/clock.h"

namespace doctor {

// In seconds. A job that meets all three, each in another rank, is still less than ten seconds late.
constexpr double start_hold = 1.25; // for the first look at files
constexpr double brief_hold = 1.25; // for an utterance that can finish while the job goes on
constexpr double utterance_time = 7;

class Allowance {
public:
    void renew() { spent_ = 0; }

private:
    friend class Hold;
    static constexpr double total = 8;
    std::atomic<double> spent_{0};
};

// Charges the time for which it exists.
class Hold {
public:
    // Once the allowance is spent, a tenth of the time still serves for what does not block.
    Hold(Allowance &allowance, double seconds)
        : deadline(Deadline::in(std::clamp(Allowance::total - allowance.spent_, seconds / 10, seconds))),
          allowance_(allowance)
    {
    }
    Hold(const Hold &) = delete;
    Hold &operator=(const Hold &) = delete;
    ~Hold() { allowance_.spent_ = allowance_.spent_ + (now() - start_); }

    const Deadline deadline;

private:
    Allowance &allowance_;
    const double start_ = now();
};

} // namespace doctor
