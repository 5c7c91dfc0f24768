// Where a rank stands among the others.
#pragma once

#include "facts/census.h"

namespace doctor {

struct Place {
    int rank = 0;
    int local_size = 1;
    std::vector<int> local_ranks; // empty until the launcher is reached
    std::string meeting_place;    // a path prefix, private to this job on this host; empty if there is none
    bool exchanged = false;       // the other ranks' data can be read
    Digest digest;
    Standing standing;

    bool is_local_leader() const { return local_ranks.empty() ? rank % local_size == 0 : local_ranks[0] == rank; }

    // 0 for the host of rank 0.
    int host_position() const
    {
        return local_ranks.empty() ? rank / local_size : (local_ranks[0] + local_size - 1) / local_size;
    }
};

} // namespace doctor
