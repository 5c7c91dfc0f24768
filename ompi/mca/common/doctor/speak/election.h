// The ranks of a host agree on one speaker by making folders in the job's private folder. That takes no
// descriptor, no message and no memory, so all of this is safe in a signal handler.
#pragma once

#include "support/fixed_text.h"

#include <climits>
#include <vector>

namespace doctor {

class Election {
public:
    // Ranks with the same symptom stand in the same election.
    explicit Election(unsigned long long symptom);

    bool won() const { return won_; }
    // For the winner: gives the other local ranks a moment to stand too.
    void await_members(bool job_goes_on) const;
    bool is_member(int rank) const;
    void finish() const;
    // For a rank that lost and is about to abort, which would get the speaker killed.
    void await_finish() const;

private:
    FixedText<PATH_MAX> inside(std::string_view name, unsigned long long number) const;

    FixedText<PATH_MAX> folder_; // empty if the ranks have no folder in common
    bool won_ = false;
};

// True for the first rank of this host to claim that key.
bool claim(unsigned long long key);
bool is_claimed(unsigned long long key);

// Later hosts wait before a fatal report, so that the first host's abort usually ends them.
void hold_back();

} // namespace doctor
