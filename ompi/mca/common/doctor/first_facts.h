// What every job learns about itself as it starts: its options, its settings and its place in the job.
#pragma once

#include "journal/journal.h"
#include "speak/allowance.h"

namespace doctor {

// Forgets any earlier session.
void gather_first_facts(Journal &journal, Allowance &allowance);
// Needs the launcher to have been reached.
void learn_place_in_job(Journal &journal);
// What a host's leader adds to its record for the other hosts.
void gather_network_facts(Facts &facts, Allowance &allowance);

} // namespace doctor
