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
        const bool is_slingshot =
            opened_provider(facts, *ofi, "cxi") || contains(setting_value(facts, "FI_LNX_PROV_LINKS"), "cxi");
        const Quote said = is_slingshot ? refused_domain(*ofi) : Quote{};
        if (!said) {
            continue;
        }
        // The card is there, whether or not its device file was seen.
        const Severity least =
            hosts_talk_over_tcp(facts) && ofi->framework == "mtl" ? Severity::warning : Severity::note;
        Diagnosis &d = out.add(std::max(cost_of_losing(facts, *ofi), least), label(*ofi)).at_depth(Depth::root);
        d.quote(said).cite(find_setting(facts, "SLINGSHOT_DEVICES"));
        if (find_setting(facts, "SLINGSHOT_VNIS") == nullptr) {
            d.evidence("unset");
        }
        if (!spans_hosts(facts)) {
            fix_by_leaving_card(d, facts, *ofi);
        }
        if (facts.job.launcher == Launcher::mpirun) {
            d.fix("daemon").command(series_of(facts).launcher_option + std::string(" ras_base_launch_orted_on_hn 1"));
        }
        const std::string option = spans_hosts(facts) ? "job_vni" : "single_node_vni";
        d.fix("srun", {{"option", option}}).command("--network=" + option);
        d.fix("permit").admin().command(option + "=user");
        return;
    }
}

} // namespace doctor::rules
