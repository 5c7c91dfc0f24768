// What can be said of a crash without probes, rules or memory. Both functions are safe in a signal handler.
#pragma once

#include "journal/journal.h"

namespace doctor {

void print_crash_template(const Journal &journal, int signal, Deadline deadline);
void save_crash_template(const Journal &journal, int signal);

} // namespace doctor
