// Where findings go: standard error, the launcher, syslog, files and the result variables.
#pragma once

#include "report/finding.h"

namespace doctor {

// Prints the findings that no rank of this host has printed yet. `job_goes_on` allows the launcher's help
// channel, which loses messages when a job aborts.
void print_findings(const Findings &findings, const Facts &facts, bool job_goes_on);
void print_selection(const Facts &facts);
bool error_was_printed();

void save_report(const Findings &findings, const Facts &facts);
void set_results(const Findings &findings, const Facts &facts);

// One line, from the launcher's first rank only.
void say_once_per_job(const std::string &text);
// Allocates nothing.
void say_out_of_memory() noexcept;

// Tells `ompi_doctor run` that a rank got this far.
void leave_receipt(const char *event);

} // namespace doctor
