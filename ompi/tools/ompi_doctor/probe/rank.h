// One rank of the probe job.
#pragma once

#include "probe/plan.h"

namespace doctor {

int run_probe_rank(const Plan &plan);

} // namespace doctor
