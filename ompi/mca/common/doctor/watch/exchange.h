// Exchanges facts with the other ranks, inside the exchange that MPI_Init does anyway.
#pragma once

#include "facts/census.h"

namespace doctor {

void publish_to_peers();
// What every rank reads: at most one local record and, in a healthy job, one digest.
void read_from_peers();
// What a host's speaker reads once something is wrong.
void read_more_peers(const std::vector<int> &local_ranks, const Digest &own, bool with_census, Facts &facts);

} // namespace doctor
