// Each mpirun binds its ranks from the first core on, and knows nothing of other jobs.
#include "rules/placement/load.h"

namespace doctor::rules {

void jobs_share_cpus(const Facts &facts, Diagnoses &out)
{
    const Placement &placement = facts.placement;
    const CpuLoad &load = placement.load;
    if (!waited_for_cpu(load) || load.spare_cpus.empty() || cpus_overlap(load.cpus, load.spare_cpus)) {
        return;
    }
    const CpuRival *rival = find_in(
        load.rivals, [&](const CpuRival &one) { return one.of_other_job && !cpus_overlap(one.cpus, load.spare_cpus); });
    if (rival == nullptr) {
        return;
    }
    Diagnosis &d = warn_of_cpus(facts, out).with({{"spare", describe_cpus(load.spare_cpus)}});
    d.evidence("waited-for-cpu");
    d.evidence("rival", {{"program", rival->program}, {"pid", rival->pid}, {"its", describe_cpus(rival->cpus)}});
    fix_by_option(d, facts, "unbind", "--bind-to none", "--cpu-bind=none");
    if (facts.job.launcher == Launcher::mpirun) {
        d.evidence("from-first-core");
        d.fix("own-cores", {{"option", series_of(facts).has_own_launcher ? "--cpu-set LIST --bind-to core"
                                                                         : "--map-by pe-list=LIST:ordered"}});
    }
}

} // namespace doctor::rules
