// Where an utterance's findings go: standard error, syslog and a file.
#pragma once

#include "report/finding.h"
#include "speak/utterance.h"

namespace doctor {

// Claimed along with every error that is printed.
constexpr unsigned long long some_error = 1;

// Prints what neither a rank of this host has printed nor an earlier host prints, once `not_before` has come.
void print_findings(Utterance &utterance, const Findings &findings, Deadline not_before);
// Returns the file's path, or nothing if this rank wrote none.
std::string save_report(Utterance &utterance, const Findings &findings, Deadline deadline);

} // namespace doctor
