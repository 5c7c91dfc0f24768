// Watches the osc components bid for windows. Creating a window is no part of sending or receiving,
// so these hooks stay until MPI ends.
#pragma once

#include "bridge/open_mpi.h"
#include "journal/journal.h"

namespace doctor {

void watch_windows(Journal &journal, const doctor_component &component, int index);

} // namespace doctor
