// One rank of the probe job.
#pragma once

#include "probe/plan.h"

namespace doctor {

// The whole process. It passes the plugin's reports on to the tool.
int run_probe_rank(const Plan &plan);

// From MPI_Init to MPI_Finalize.
void exchange_messages(const Plan &plan, int launcher_rank);

} // namespace doctor
