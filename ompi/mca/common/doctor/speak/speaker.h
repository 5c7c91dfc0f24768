// What the one rank that speaks for its host does: it gathers the costly facts, runs the rules, saves and prints.
#pragma once

#include "facts/facts.h"
#include "report/finding.h"

namespace doctor {

class Election;

enum class Urgency { job_goes_on, hanging, about_to_abort };

// Stands for election among the ranks that saw the same at first sight, and speaks if it wins.
void consult(const Facts &facts, const Findings &first_sight, Urgency urgency, bool is_wrong);
// For the winner of the election. Returns whether it found an error.
bool speak(Facts facts, const Election &election, Urgency urgency, bool is_wrong);
// Where nothing is wrong, only what a saved report needs.
void gather_costly_facts(Facts &facts, bool is_wrong);

} // namespace doctor
