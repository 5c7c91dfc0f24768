// Lets the doctor open files in a process that has no descriptor left.
#pragma once

namespace doctor {

// If none is free, gives this thread a table of its own and makes room in that. The process keeps all its files.
// Call it only on a thread of the doctor's, and call nothing of Open MPI or PMIx on that thread afterwards.
void make_room_for_descriptors();

} // namespace doctor
