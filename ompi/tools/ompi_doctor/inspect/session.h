// One inspection of a job: starts a watcher on each host, and listens until there is a verdict.
#pragma once

#include "inspect/look.h"
#include "summary/summary.h"

namespace doctor::inspect {

// A job, and the way to its hosts.
struct Quarry {
    JobKey key;
    Strings hosts;         // that are known beforehand
    Strings remote_shell;  // unless it is Slurm's
    std::string slurm_job; // in which srun starts the watchers
};

// The size of its inspection is 0 if no host showed a rank of the job.
Summary inspect_job(const Quarry &quarry, const InspectOptions &options);
// The verdict on what the hosts have seen in that many seconds.
Summary summarise_looks(const std::vector<const Look *> &looks, double seconds);

// No rank works, but one will wake by itself.
bool only_sleeps(const Inspection &inspection);
// In a watch of that many seconds. Sleeping counts only in a short one.
bool makes_progress(const Inspection &inspection, int seconds);

} // namespace doctor::inspect
