// Which files' code a thread is in.
#pragma once

#include "support/text.h"

#include <array>

namespace doctor {

class CallStack {
public:
    // Neither allocates. The second is for a signal handler, and starts at the instruction that was interrupted.
    void take();
    void take_from(const void *instruction);

    bool is_in_signal_handler() const { return is_in_signal_handler_; }
    // The innermost file that is neither libc nor the doctor: empty for the program, null if there is none.
    const char *caller() const;
    // Names, innermost first, as far as the program's own code.
    Strings files() const;

private:
    void walk(const void *from);

    std::array<const void *, 64> addresses_{};
    size_t count_ = 0;
    bool is_in_signal_handler_ = false;
};

bool is_libc(const char *path);
// Open MPI, or a library that its transports use.
bool is_of_mpi_stack(const char *path);

} // namespace doctor
