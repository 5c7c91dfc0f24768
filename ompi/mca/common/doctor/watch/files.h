// MPI_File_open selects an io component, and under ompio an fs and a sharedfp component. Reads and writes go unwatched.
#pragma once

#include "watch/watch.h"

namespace doctor {

// Costs one patch until the program opens its first file.
void watch_files(Journal &journal);
// After a crash: notes the step of MPI_File_open that this thread was in, if any.
void note_file_under_way(pthread_t thread, Facts &facts);

} // namespace doctor
