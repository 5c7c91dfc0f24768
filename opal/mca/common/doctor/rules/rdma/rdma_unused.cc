// The job spans hosts and runs over TCP, beside a working RDMA port. The rules that know why fold this one.
#include "rules/hardware.h"

namespace doctor::rules {

// The site's setting that bars the component which drives this kind of card.
static const Setting *barred_by_site(const Facts &facts, const std::string &framework, const std::string &name)
{
    const Setting *setting = find_mca(facts, framework);
    return setting != nullptr && !is_users_own(setting) && !component_list(facts, framework).allows(name) ? setting
                                                                                                          : nullptr;
}

void rdma_unused(const Facts &facts, Diagnoses &out)
{
    const IdleFabric idle = facts.phase == Phase::selecting || failed(facts) ? IdleFabric{} : find_idle_fabric(facts);
    if (idle.ports.empty()) {
        return;
    }
    const Component wanted = driver_of(idle.network);
    const Candidate *driver = find_candidate(facts, wanted.framework, wanted.name);
    const std::string mtl = std::string_view(wanted.framework) == "mtl" ? wanted.name : "";
    const std::string pml = mtl.empty() ? wanted.name : "cm";

    // Its subject is the component, so that any rule that knows why that was lost takes its place.
    const std::string component = wanted.framework + std::string(" ") + wanted.name;
    Diagnosis &d =
        out.add(idle.is_missed ? Severity::warning : Severity::note, component).at_depth(Depth::symptom).job_wide();
    d.with({{"ports", join_some(idle.ports, 4)}, {"component", component}, {"pml", winner_name(facts, "pml")}});
    d.evidence("winner");
    if (idle.network == Network::iwarp) {
        d.evidence("iwarp");
    }
    const Setting *pml_list = barred_by_site(facts, "pml", pml);
    const Setting *mtl_list = mtl.empty() ? nullptr : barred_by_site(facts, "mtl", mtl);
    if (const Setting *list = pml_list != nullptr ? pml_list : mtl_list) {
        d.headline("excluded").cite(pml_list).cite(mtl_list);
        // Demanding it in the file would break the site's jobs on hosts without the card.
        Remedy &remedy = d.fix("allow", {{"file", list->file}, {"line", list->line}});
        if (list->origin == Origin::override_file) {
            remedy.admin();
        } else if (mtl.empty()) {
            remedy.mca("pml", pml);
        } else {
            remedy.mca("pml", pml).mca("mtl", mtl);
        }
    } else if (driver == nullptr) {
        d.evidence("absent").fix("rebuild").admin();
    } else if (driver->fate == Fate::outbid && mtl.empty() && !ucx_network_devices(*driver, true).empty()) {
        d.evidence("outbid", {{"priority", driver->priority}}).fix("ask").mca("pml", pml);
    } else {
        d.quote({driver, own_reason(*driver)}).fix("look").mca("pml_doctor_report", "always");
    }
    if (idle.is_missed) {
        d.fix("accept");
    } else {
        d.headline("unasked");
    }
}

} // namespace doctor::rules
