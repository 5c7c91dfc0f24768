// What else was going on when a thread crashed after MPI_Init.
#pragma once

#include "journal/journal.h"

namespace doctor {

// On the thread that examines the crash. The failure must be among the facts.
void note_crash_scene(const Journal &journal, const CrashedThread &crashed, Facts &facts);

} // namespace doctor
