// Reports a crash from inside the signal handler.
#pragma once

#include <csignal>

namespace doctor {

// Async-signal-safe. Silent unless the fault lies in the MPI stack.
void report_crash(int signal, const siginfo_t &info, void *context);

} // namespace doctor
