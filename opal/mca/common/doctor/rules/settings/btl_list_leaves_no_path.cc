// pml ob1 needs a btl for each kind of peer: the rank itself, its host and other hosts.
#include "rules/rule.h"

namespace doctor::rules {

void btl_list_leaves_no_path(const Facts &facts, Diagnoses &out)
{
    const Setting *setting = find_mca(facts, "btl");
    const Candidate *ob1 = find_candidate(facts, "pml", "ob1");
    if (setting == nullptr ||
        !(started(ob1) || (dropped_out(ob1) && no_pml_left(facts) && started_names(facts, "btl").empty()))) {
        return;
    }
    const NameList list = component_list(facts, "btl");
    const std::string shm = shm_btl_name(facts);
    const Strings running = started_names(facts, "btl");
    // ob1 itself drops out if no btl starts.
    const Route route = started(ob1) ? route_of(facts) : Route{{Medium::none}, {Medium::none}};
    const bool lacks_self = !list.allows("self") && failed(facts);
    const bool lacks_local = has_local_peers(facts) && route.within.medium == Medium::none && !list.allows(shm) &&
                             !list.allows("tcp") && failed(facts);
    const bool lacks_remote = spans_hosts(facts) && route.between.medium == Medium::none && !list.allows("tcp");
    if (!(lacks_remote || ((lacks_self || lacks_local) && (peer_unreachable(facts) || no_pml_left(facts))))) {
        return;
    }
    Diagnosis &d = out.add(Severity::error, "btl list")
                       .job_wide()
                       .headline(lacks_self ? "self" : (lacks_local ? "local" : "remote"));
    d.cite(setting).evidence("running", {{"running", running.empty() ? "none" : join(running)}});
    for (const Candidate &candidate : facts.candidates) {
        if (candidate.framework == "btl" && dropped_out(&candidate) && asked_for(facts, candidate) &&
            &candidate != shm_btl(facts)) {
            d.evidence("declined", {{"component", label(candidate)}}).quote({&candidate, gravest(candidate.log)});
        }
    }
    NameList mended = list.with("self");
    mended = lacks_local ? mended.with(shm) : mended;
    if (lacks_remote) {
        mended = mended.with("tcp");
        d.evidence("tcp-is-slow");
    }
    fix_by_changing(d, *setting, mended.text());
}

} // namespace doctor::rules
