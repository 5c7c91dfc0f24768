// mtl psm2 closes without a word unless /dev/hfi1_N exists and a port is active
// (Open MPI 4.1.4 and 5.0.7, ompi_mtl_psm2_component_open).
#include "rules/hardware.h"

namespace doctor::rules {

void psm2_no_hardware(const Facts &facts, Diagnoses &out)
{
    const Candidate *psm2 = find_candidate(facts, "mtl", "psm2");
    if (!dropped_out(psm2) || psm2->fate == Fate::not_loaded || uses_fabric(facts)) {
        return;
    }
    const RdmaDevice *card = find_in(facts.host.rdma, is_omnipath);
    const bool demanded = asked_for(facts, *psm2) && component_list(facts, "mtl").names.size() == 1;
    const bool active = any_in(active_rdma_ports(facts), [](const std::string &port) { return is_omnipath({port}); });
    const bool has_node =
        any_in(facts.host.device_nodes, [](const std::string &n) { return starts_with(base_name(n), "hfi1_"); });
    // A port that is down without anyone asking for psm2 is rdma-port-down's.
    if ((!demanded && !(active && hosts_talk_over_tcp(facts))) || (active && (has_node || !facts.host.examined))) {
        return;
    }
    Diagnosis &d = out.add(cost_of_losing(facts, *psm2), label(*psm2)).at_depth(Depth::root);
    d.cite(find_mca(facts, "mtl")).cite(find_mca(facts, "pml"));
    if (active) {
        d.headline("no-node").with({{"device", card->name}}).fix("container");
    } else if (card != nullptr) {
        d.headline("down").with({{"device", card->name}, {"state", card->ports.empty() ? "" : card->ports[0].state}});
        d.evidence("state").fix("link").admin();
    } else {
        d.evidence("no-card");
        const Setting *pml = find_mca(facts, "pml");
        if (find_mca(facts, "mtl")->file.empty() && (pml == nullptr || pml->file.empty() || pml->value != "cm")) {
            Remedy &remedy = d.fix("let-choose").unset(mca_variable("mtl"));
            if (pml != nullptr && pml->value == "cm") {
                remedy.unset(pml->name);
            }
            return;
        }
    }
    fix_by_excluding(d, facts, *psm2);
}

} // namespace doctor::rules
