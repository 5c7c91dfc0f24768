// Wraps each candidate's steps, and records its fate, priority and time.
#pragma once

#include "bridge/open_mpi.h"
#include "facts/selection.h"

namespace doctor {

void watch_candidate(std::string_view framework, const doctor_component &component, int index);
void watch_add_procs();

void begin_activity(Step step, std::string_view framework, int candidate);
void record_own_bid(bool did_bid);
// Turns the bids into winners and losers.
void settle_selection();

} // namespace doctor
