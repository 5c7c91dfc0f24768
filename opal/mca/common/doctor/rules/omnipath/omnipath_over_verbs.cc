// An Omni-Path card also offers verbs, which its kernel driver does in software (Linux, sw/rdmavt).
#include "rules/hardware.h"

namespace doctor::rules {

void omnipath_over_verbs(const Facts &facts, Diagnoses &out)
{
    if (!spans_hosts(facts) || failed(facts) || route_of(facts).between.network != Network::verbs) {
        return;
    }
    const Strings ports =
        pml_is(facts, "ucx") ? ucx_network_devices(*winner(facts, "pml"), true) : active_rdma_ports(facts);
    const bool has_other_card = any_in(ports, [](const std::string &port) { return !is_omnipath({port}); });
    if (ports.empty() || has_other_card || (pml_is(facts, "ucx") && !ucx_list_is_whole(*winner(facts, "pml")))) {
        return;
    }
    const Setting *pml = find_mca(facts, "pml");
    const bool chosen = is_users_own(pml) && asked_for(facts, *winner(facts, "pml")) && !pml_is(facts, "cm");
    // Any rule that knows why psm2 was lost takes this one's place.
    Diagnosis &d = out.add(chosen ? Severity::note : Severity::warning, "mtl psm2").at_depth(Depth::symptom).job_wide();
    d.with({{"ports", join_some(ports, 4)}}).evidence("winner", {{"pml", winner_name(facts, "pml")}});
    d.cite(pml).cite(find_mca(facts, "mtl"));
    d.fix("psm2").mca("pml", "cm").mca("mtl", "psm2");
    d.fix("install").admin();
}

} // namespace doctor::rules
