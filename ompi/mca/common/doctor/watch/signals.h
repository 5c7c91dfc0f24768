// Stands in front of the handlers of fatal signals, and always hands the signal on.
#pragma once

namespace doctor {

// Gets in front of whatever handler is there now; a library that was just loaded may have set its own.
void guard_against_crashes();
// After MPI_Init: stays in front only of Open MPI's, UCX's or a Fortran runtime's handler.
void settle_crash_guard();
void drop_crash_guard();

} // namespace doctor
