// A container shows all of its host's CPUs, but the kernel stops it whenever it has used up its share of their time.
#include "rules/placement/load.h"

namespace doctor::rules {

void cpu_quota_too_low(const Facts &facts, Diagnoses &out)
{
    const Placement &placement = facts.placement;
    const CpuLoad &load = placement.load;
    // A rank with a quota of its own may get all that it wants.
    const bool was_held_back = load.throttled < 0 || (load.throttled >= 0.5 && load.ran < 0.7);
    if (load.seconds <= 0 || placement.quota <= 0 || 2 * placement.quota > facts.job.local_size || !was_held_back ||
        (placement.sharing_asked && placement.yields)) {
        return;
    }
    Diagnosis &d = warn_of_cpus(facts, out).at_depth(Depth::root);
    d.with({{"quota", describe_quota(placement)}, {"count", facts.job.local_size}, {"file", placement.quota_file}});
    d.headline(facts.job.local_size == 1 ? "one" : "several").evidence("quota");
    if (load.throttled >= 0) {
        d.evidence("throttled", {{"throttled", percent(load.throttled)}});
    }
    d.fix("raise");
    if (placement.quota >= 1) {
        d.fix("fewer", {{"fitting", static_cast<long long>(placement.quota)}});
    }
}

} // namespace doctor::rules
