// Descriptor 2 is not always standard error. A program may have closed it, and the number may now stand for a data
// file or a socket, into which the doctor must not write.
#pragma once

#include "guest/clock.h"

#include <optional>
#include <string_view>
#include <sys/types.h>
#include <utility>

namespace doctor {

using FileId = std::pair<dev_t, ino_t>;

// Zeros if the descriptor is closed. Like all that follows, it may block.
FileId file_behind(int descriptor);

enum class Opener {
    program, // or it is closed
    unclear, // a wrapper script's redirection looks the same as a file that the program opened before MPI_Init
    user,
};

Opener opener_of_standard_error(const std::optional<FileId> &at_start, bool has_launcher);
// The part of that test which a signal handler may make.
bool program_replaced_standard_error(const std::optional<FileId> &at_start);

// Gives up at the deadline if the reader takes no more, and raises no signal. Safe in a signal handler.
void write_to_standard_error(std::string_view text, Deadline deadline);

} // namespace doctor
