// The moments at which the doctor judges the facts. Each may end in electing a speaker. None lets an exception out.
#pragma once

#include "facts/facts.h"

namespace doctor {

class Election;

// The process is about to abort or be ended. Returns once the host's speaker has spoken.
void fail(Failure failure) noexcept;
// MPI_Init fails in the step that Open MPI calls `what`.
void fail_init(const std::string &what, const std::string &error) noexcept;

// Judges pml_doctor_expect, and explains if it is not met.
bool expectation_is_met() noexcept;
// A launcher that refuses a rank may hang, and then passes on nothing that the rank writes.
void examine_before_launcher() noexcept;
// The first odd host speaks while the others wait in MPI_Init's last fence; past it they may abort at once.
void examine_odd_host() noexcept;
void examine_ready() noexcept;
// A library logged a new error after MPI_Init. Only a rule that is sure of its cause speaks.
void examine_late_line() noexcept;
void examine_stall(Failure failure, const std::vector<Connection> &unanswered) noexcept;
// In the copy of a crashed process. Returns whether there was anything to say.
bool examine_crash(Failure failure, const Election &election);
// Under ompi_info: sets the result variables only.
void examine_survey();

} // namespace doctor
