// libibverbs passes over a card, in silence, if it has no plugin for that make.
#include "rules/lost_port.h"

namespace doctor::rules {

void rdma_no_provider(const Facts &facts, Diagnoses &out)
{
    const LostPort lost = find_lost_port(facts);
    if (lost.obstacle != Obstacle::no_provider) {
        return;
    }
    Diagnosis &d = report_lost_port(lost, facts, out).with({{"provider", verbs_provider_of(*lost.device)}});
    d.evidence("lacks").cite(find_library(facts, "libibverbs")).fix("install").admin();
    work_around(lost, facts, d);
}

} // namespace doctor::rules
