// Wraps each candidate's steps, and records its fate, priority and time.
#pragma once

#include "bridge/open_mpi.h"
#include "watch/watch.h"

namespace doctor {

void watch_candidate(const Watch &watch, std::string_view framework, const doctor_component &component, int index);
void watch_add_procs(const Watch &watch);

// Adds time that was spent loading a candidate, and takes it off the one whose call that happened in.
void charge_load_time(Candidate &candidate, double seconds);
void record_own_bid(Journal &journal);
// Turns the bids into winners and losers.
void settle_selection(Facts &facts);

} // namespace doctor
