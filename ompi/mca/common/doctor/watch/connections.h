// Notes which TCP connections the MPI stack makes, so that the application's own are never taken for them.
// A transport passes here once for each connection, and never for a message.
#pragma once

#include "journal/journal.h"

namespace doctor {

void tap_connections(Journal &journal);
// Those of them that still wait for an answer.
std::vector<Connection> unanswered_connections();

} // namespace doctor
