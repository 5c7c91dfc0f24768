// Single lines about the doctor itself, which need no rules and no election.
#pragma once

#include "speak/allowance.h"
#include "speak/utterance.h"

namespace doctor {

// From the launcher's first rank only.
void say_once_per_job(const std::string &text, Allowance &allowance);
void say_bad_value(const std::string &name, const std::string &value, const std::string &valid, Allowance &allowance);
// Allocates nothing.
void say_out_of_memory(const Snapshot &seen, Claims &claims) noexcept;
// Tells `ompi_doctor run` that a rank got this far.
void leave_receipt(const char *event, const Snapshot &seen, Allowance &allowance);

} // namespace doctor
