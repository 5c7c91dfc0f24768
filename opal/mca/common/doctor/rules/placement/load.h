// What the rules about CPUs share. All have one subject, so a rank gets the best of them and no other.
#pragma once

#include "rules/rule.h"

namespace doctor::rules {

inline long long percent(double share)
{
    return static_cast<long long>(std::clamp(share, 0.0, 1.0) * 100);
}

// Sharing costs nothing unless the rank had to wait.
inline bool waited_for_cpu(const CpuLoad &load)
{
    return load.seconds > 0 && load.waited >= 0.2 && !load.cpus.empty();
}

// The ranks of this job that can run nowhere but on this rank's CPUs, with this one.
inline std::vector<int> ranks_on_these_cpus(const Facts &facts)
{
    const CpuLoad &load = facts.placement.load;
    std::vector<int> ranks = {facts.job.rank};
    for (const CpuRival &rival : load.rivals) {
        if (rival.rank >= 0 && std::count(ranks.begin(), ranks.end(), rival.rank) == 0 &&
            cpus_include(load.cpus, rival.cpus)) {
            ranks.push_back(rival.rank);
        }
    }
    return ranks;
}

inline Diagnosis &warn_of_cpus(const Facts &facts, Diagnoses &out)
{
    const Placement &placement = facts.placement;
    return out.add(Severity::warning, "CPUs")
        .with({{"host", facts.host.name},
               {"rank", facts.job.rank},
               {"cpus", describe_cpus(placement.load.cpus)},
               {"allowed", describe_cpus(placement.allowed)},
               {"ran", percent(placement.load.ran)},
               {"waited", percent(placement.load.waited)}});
}

// Adds the fix "KEY", with the option that this launcher takes for it, if it has one.
inline void fix_by_option(Diagnosis &diagnosis, const Facts &facts, const std::string &key,
                          const std::string &for_mpirun, const std::string &for_srun)
{
    Remedy &remedy = diagnosis.fix(key);
    const bool is_mpirun = facts.job.launcher == Launcher::mpirun;
    if (is_mpirun || facts.job.launcher == Launcher::srun) {
        remedy.command(is_mpirun ? for_mpirun : for_srun).fix.how = is_mpirun ? "add to mpirun" : "add to srun";
    }
}

} // namespace doctor::rules
