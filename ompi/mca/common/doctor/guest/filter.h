// A seccomp filter may kill the process for a system call that Open MPI itself never makes. So the few such calls
// that the doctor has a use for are made only where it has seen that there is no filter.
#pragma once

#include <atomic>

namespace doctor {

inline std::atomic<bool> may_be_filtered{true};

} // namespace doctor
