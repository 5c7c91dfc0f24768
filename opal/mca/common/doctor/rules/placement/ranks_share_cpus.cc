// More ranks than CPUs to which they are confined, in a job that did not ask for that.
#include "rules/placement/load.h"
#include "support/ranges.h"

namespace doctor::rules {

void ranks_share_cpus(const Facts &facts, Diagnoses &out)
{
    const Placement &placement = facts.placement;
    if (!waited_for_cpu(placement.load) || placement.sharing_asked) {
        return;
    }
    const std::vector<int> sharers = ranks_on_these_cpus(facts);
    const auto count = static_cast<int>(sharers.size());
    const int room = cpu_count(placement.allowed);
    const bool has_room = room >= facts.job.local_size;
    // Whoever tells ranks to yield knows that the host is too small.
    if (4 * count < 5 * cpu_count(placement.load.cpus) || (placement.yields && !has_room)) {
        return;
    }
    RankSet ranks;
    for (const int rank : sharers) {
        ranks.add(rank);
    }
    Diagnosis &d = warn_of_cpus(facts, out).with({{"count", count}, {"room", room}}).evidence("waited-for-cpu");
    d.ranks = ranks.text();
    if (!placement.yields) {
        d.evidence("spins");
    }
    if (room > 0) {
        d.evidence("allowed");
    }
    if (has_room) {
        fix_by_option(d, facts, "spread", "--map-by core --bind-to core", "--cpu-bind=cores");
        return;
    }
    if (room > 0) {
        d.fix("fewer");
    }
    d.fix("yield").mca("mpi_yield_when_idle", "1");
}

} // namespace doctor::rules
