// An EFA card has a fixed number of queue pairs, and refuses the next with ENOMEM (libfabric 2.1.0,
// prov/efa/src/efa_base_ep.c; github.com/ofiwg/libfabric/issues/9356).
#include "rules/hardware.h"

namespace doctor::rules {

// mtl ofi has a help message for a failed fi_endpoint or fi_scalable_ep, and only a verbose line for fi_enable.
static Quote refused_endpoint(const Candidate &ofi)
{
    return {&ofi, find_in(ofi.log, [](const LogLine &line) {
                return contains(line.text, "ibv_create_qp failed. errno: 12") ||
                       (contains_any(line.text, {"fi_enable failed: ", "(fi_endpoint)", "(fi_scalable_ep)"}) &&
                        says_out_of_resources(line.text));
            })};
}

void efa_endpoint_limit(const Facts &facts, Diagnoses &out)
{
    // A few ranks cannot use up a card, and a low memlock limit gives the same errors.
    constexpr int many_ranks = 32;
    if (facts.job.local_size < many_ranks || memlock_is_low(facts)) {
        return;
    }
    for (const Candidate *ofi : ofi_candidates(facts)) {
        const Quote said = opened_provider(facts, *ofi, "efa") ? refused_endpoint(*ofi) : Quote{};
        if (!said) {
            continue;
        }
        Diagnosis &d = out.add(cost_of_losing(facts, *ofi), label(*ofi)).at_depth(Depth::root);
        d.with({{"ranks", facts.job.local_size}}).quote(said);
        const Candidate *btl = find_candidate(facts, "btl", "ofi");
        if (btl != nullptr && opened_provider(facts, *btl, "efa")) {
            d.evidence("second").fix("drop-btl").mca("btl", component_list(facts, "btl").without("ofi").text());
        }
        d.fix("fewer");
        return;
    }
}

} // namespace doctor::rules
