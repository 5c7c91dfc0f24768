// Wraps each candidate's steps, and records its fate, priority and time.
#pragma once

#include "bridge/open_mpi.h"
#include "facts/selection.h"

namespace doctor {

void watch_candidate(std::string_view framework, const doctor_component &component, int index);
void watch_add_procs();

void begin_activity(Step step, std::string_view framework, int candidate);
// Adds time that was spent loading a candidate, and takes it off the one whose call that happened in.
void charge_load_time(Candidate &candidate, double seconds);
void record_own_bid(bool did_bid);
// Turns the bids into winners and losers.
void settle_selection();

} // namespace doctor
