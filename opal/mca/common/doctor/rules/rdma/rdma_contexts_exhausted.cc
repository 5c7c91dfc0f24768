// A card has a fixed number of contexts, doorbell pages and queues, and each component of each rank takes some.
// The calls are those of UCX 1.13.1, uct/ib/base/ib_md.c and uct/ib/mlx5/ib_mlx5.c.
#include "rules/hardware.h"

namespace doctor::rules {

void rdma_contexts_exhausted(const Facts &facts, Diagnoses &out)
{
    // A few ranks cannot use up a card, and a low memlock limit gives the same errors.
    constexpr int many_ranks = 16;
    if (facts.host.rdma.empty() || facts.job.local_size < many_ranks || memlock_is_low(facts)) {
        return;
    }
    for (const Candidate &candidate : facts.candidates) {
        const LogLine *line = find_in(candidate.log, [](const LogLine &l) {
            return contains_any(l.text, {"ibv_open_device(", "ibv_alloc_pd(", "alloc_uar("}) &&
                   says_out_of_resources(l.text);
        });
        if (line == nullptr || (candidate.fate == Fate::selected && uses_fabric(facts) && !failed(facts))) {
            continue;
        }
        const Severity severity = cost_of_losing(facts, candidate);
        Diagnosis &d = out.add(severity, label(candidate)).at_depth(Depth::root);
        d.with({{"ranks", facts.job.local_size}}).quote({&candidate, line});
        NameList btls = component_list(facts, "btl");
        Strings rivals;
        for (const char *name : {"openib", "uct", "ofi"}) {
            if (candidate.name == "ucx" && started(find_candidate(facts, "btl", name))) {
                rivals.emplace_back(name);
                btls = btls.without(name);
            }
        }
        if (!rivals.empty()) {
            d.evidence("rivals", {{"names", join(rivals)}}).fix("rivals").mca("btl", btls.text());
        }
        d.fix("fewer");
    }
}

} // namespace doctor::rules
