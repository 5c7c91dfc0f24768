// On 4.1, btl openib opens the cards even when pml ucx carries every message. Its warnings suggest
// btl_openib_allow_ib, which only makes it do more (Open MPI 4.1.4, help-mpi-btl-openib.txt).
#include "rules/hardware.h"

namespace doctor::rules {

void openib_beside_ucx(const Facts &facts, Diagnoses &out)
{
    const Candidate *openib = find_candidate(facts, "btl", "openib");
    if (openib == nullptr || !pml_is(facts, "ucx") || !uses_fabric(facts)) {
        return;
    }
    const Quote warned =
        said_by(openib, {"ib port not selected", "error in device init", "no device params found", "no cpcs for port"});
    const bool crashed = facts.failure.kind == FailureKind::crash && crashed_through(facts, {"mca_btl_openib"});
    if (!crashed && (!warned || failed(facts))) {
        return;
    }
    Diagnosis &d = out.add(crashed ? Severity::error : Severity::warning, label(*openib)).at_depth(Depth::root);
    if (crashed) {
        d.headline("crashed");
    }
    if (warned) {
        d.evidence("warned", {{"text", before(warned.line->text, " (Local")}});
    }
    d.job_wide().cite(find_mca(facts, "btl_openib_allow_ib"));
    d.evidence("ucx", {{"devices", join_some(ucx_network_devices(*winner(facts, "pml"), true), 4)}});
    d.fix("drop").mca("btl", component_list(facts, "btl").without("openib").text());
}

} // namespace doctor::rules
