// The cxi provider needs a service and a network id (VNI) from the launcher. Without, fi_domain returns
// FI_ENOSYS (libfabric 2.1.0, cxip_gen_auth_key in prov/cxi/src).
#include "rules/hardware.h"

namespace doctor::rules {

static Quote refused_domain(const Candidate &ofi)
{
    const Quote call = said_by(&ofi, {"(fi_domain)"});
    return call && contains(call.line->text, "(38)") ? call : said_by(&ofi, {"cxip_gen_auth_key failed: -38"});
}

void slingshot_no_vni(const Facts &facts, Diagnoses &out)
{
    for (const Candidate *ofi : ofi_candidates(facts)) {
        const Quote said = ofi->provider == "cxi" ? refused_domain(*ofi) : Quote{};
        if (!said) {
            continue;
        }
        // These cards are not listed as RDMA devices, so the fall to TCP is judged here.
        const Severity least = spans_hosts(facts) && ofi->framework == "mtl" ? Severity::warning : Severity::note;
        Diagnosis &d = out.add(std::max(cost_of_losing(facts, *ofi), least), label(*ofi)).at_depth(Depth::root);
        d.quote(said).cite(find_setting(facts, "SLINGSHOT_DEVICES"));
        if (find_setting(facts, "SLINGSHOT_VNIS") == nullptr) {
            d.evidence("unset");
        }
        if (!spans_hosts(facts)) {
            fix_by_leaving_card(d, facts, *ofi);
        }
        if (facts.job.launcher == Launcher::mpirun) {
            const std::string option = is_series_5(facts) ? "--prtemca" : "--mca";
            d.fix("daemon").command(option + " ras_base_launch_orted_on_hn 1");
        }
        d.fix("srun").command(spans_hosts(facts) ? "--network=job_vni" : "--network=single_node_vni");
        return;
    }
}

} // namespace doctor::rules
