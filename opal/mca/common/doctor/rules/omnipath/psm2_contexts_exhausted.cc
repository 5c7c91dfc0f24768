// Each rank takes a hardware context, and btl ofi takes a second. libfabric's psm2 provider also sets
// PSM2_MULTI_EP (libfabric 2.1.0, psmx2_init.c), which stops ranks from sharing one.
#include "rules/hardware.h"

namespace doctor::rules {

// "unable to open endpoint" is mtl psm2's topic; the other is libfabric's, in psmx2_trx_ctxt.c.
static bool could_not_open_psm2(const Candidate &candidate)
{
    return said_by(&candidate, {"unable to open endpoint", "psm2_ep_open returns"}) ||
           (candidate.fate == Fate::crashed && candidate.name == "ofi" && starts_with(candidate.provider, "psm2"));
}

void psm2_contexts_exhausted(const Facts &facts, Diagnoses &out)
{
    int contexts = 0;
    bool some_free = false;
    for (const RdmaDevice &device : facts.host.rdma) {
        if (device.contexts > 0 && any_in(device.ports, [](const RdmaPort &port) { return port.state == "ACTIVE"; })) {
            contexts += device.contexts;
            some_free = some_free || device.free_contexts != 0;
        }
    }
    // Those errors have many causes, so only the driver's own count is proof.
    if (contexts == 0 || some_free) {
        return;
    }
    const Candidate *victim = nullptr;
    for (const Candidate &candidate : facts.candidates) {
        if (could_not_open_psm2(candidate) &&
            (victim == nullptr || cost_of_losing(facts, candidate) > cost_of_losing(facts, *victim))) {
            victim = &candidate;
        }
    }
    if (victim == nullptr) {
        return;
    }
    Diagnosis &d = out.add(cost_of_losing(facts, *victim), label(*victim)).at_depth(Depth::root);
    d.with({{"component", label(*victim)}, {"contexts", contexts}, {"ranks", facts.job.local_size}});
    if (victim->fate == Fate::crashed) {
        d.headline("crashed");
    }
    d.quote({victim, gravest(victim->log)}).evidence("count");
    const Candidate *btl = find_candidate(facts, "btl", "ofi");
    if (btl != nullptr && starts_with(btl->provider, "psm2")) {
        d.evidence("second").fix("drop-btl").mca("btl", component_list(facts, "btl").without("ofi").text());
    }
    d.fix(facts.job.local_size > contexts ? "fewer" : "others");
    d.fix("driver").admin();
}

} // namespace doctor::rules
