// Exchanges facts with the other ranks, inside the exchange that MPI_Init does anyway.
#pragma once

#include "facts/census.h"

namespace doctor {

void publish_to_peers();
// Every rank reads one local record before add_procs, so that it is at hand if that crashes.
void read_from_peers();
// For a host's leader after add_procs, and for its speaker. In a healthy job it reads one digest.
void compare_with_first_rank();
// What a host's speaker reads once something is wrong.
void read_more_peers(const std::vector<int> &local_ranks, const Digest &own, bool with_census, Facts &facts);

} // namespace doctor
