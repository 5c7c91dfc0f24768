// One sleeping thread that reports a step or a first connection that never ends. It never ends the job.
#pragma once

namespace doctor {

void start_timer();
// MPI_Init is over: look at the connections a few times if the job spans hosts, and then end.
void watch_first_connections();
void stop_timer();

} // namespace doctor
