// Notices the ways in which a process leaves MPI without a crash or a help message: a component that exits or aborts
// from inside its own call, the program's own exit, and MPI_Finalize.
#pragma once

#include "watch/watch.h"

namespace doctor {

void watch_endings(const Watch &watch);
// Needs the pml to have been selected.
void watch_finalize();

} // namespace doctor
