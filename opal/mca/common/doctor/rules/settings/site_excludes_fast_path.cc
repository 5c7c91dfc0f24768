// A file that the user did not write rules out what the job would otherwise use.
#include "rules/hardware.h"

namespace doctor::rules {

static const Setting *site_setting(const Facts &facts, const char *framework)
{
    const Setting *setting = find_mca(facts, framework);
    return setting != nullptr && starts_with(base_name(setting->file), "openmpi-mca-params") ? setting : nullptr;
}

void site_excludes_fast_path(const Facts &facts, Diagnoses &out)
{
    if (!pml_is(facts, "ob1") && !pml_is(facts, "cm")) {
        return;
    }
    const Candidate *shm = shm_btl(facts);
    const Setting *btls = site_setting(facts, "btl");
    if (btls != nullptr && shm != nullptr && shm->fate == Fate::excluded && pml_is(facts, "ob1") &&
        local_ranks_talk_slowly(facts) && route_of(facts).within.medium == Medium::tcp && !failed(facts)) {
        Diagnosis &d = out.add(Severity::warning, label(*shm)).headline("shm").cite(btls).job_wide();
        d.fix("allow").mca("btl", component_list(facts, "btl").with(shm->name).text());
    }

    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const Setting *pmls = site_setting(facts, "pml");
    const Setting *steering = find_in(facts.settings, [](const Setting &setting) {
        return setting.file.empty() && is_one_of(short_name(setting.name),
                                                 {"UCX_TLS", "UCX_NET_DEVICES", "opal_common_ucx_tls", "pml_ucx_tls"});
    });
    // A fabric that lies idle for it is rdma-unused's.
    if (pmls != nullptr && steering != nullptr && ucx != nullptr && ucx->fate == Fate::excluded && !failed(facts) &&
        !find_idle_fabric(facts).is_missed) {
        Diagnosis &d = out.add(cost_of_no_effect(facts, *steering, out), label(*ucx))
                           .at_depth(Depth::symptom)
                           .headline("ucx")
                           .job_wide();
        d.with({{"name", short_name(steering->name)}, {"pml", winner_name(facts, "pml")}}).cite(steering).cite(pmls);
        Remedy &remedy = d.fix("use-ucx").mca("pml", "ucx");
        if (active_rdma_ports(facts).empty()) {
            remedy.mca("opal_common_ucx_tls", "any").mca("opal_common_ucx_devices", "any");
        }
    }
}

} // namespace doctor::rules
