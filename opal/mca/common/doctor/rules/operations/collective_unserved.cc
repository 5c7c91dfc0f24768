// The coll list leaves some collective operation with no component to carry it out.
#include "rules/rule.h"

namespace doctor::rules {

void collective_unserved(const Facts &facts, Diagnoses &out)
{
    const Quote said = said_anywhere(facts, {"comm-select:no-function-available", "comm-select:none-available"});
    const Setting *setting = find_mca(facts, "coll");
    const bool none_started = contains(facts.failure.what, "coll_base_find_available");
    if (setting == nullptr || !failed(facts) || (!said && !none_started)) {
        return;
    }
    // Between them these serve every operation on every kind of communicator.
    NameList list = component_list(facts, "coll");
    Strings lacking;
    for (const char *name : {"basic", "libnbc", "self", "inter", "ftagree"}) {
        if (!list.allows(name) && find_candidate(facts, "coll", name) != nullptr) {
            list = list.with(name);
            lacking.emplace_back(name);
        }
    }
    if (lacking.empty()) {
        return;
    }
    Diagnosis &d = out.add(Severity::error, "coll list")
                       .job_wide()
                       .cite(setting)
                       .quote(said)
                       .evidence("lacking", {{"lacking", join(lacking)}});
    fix_by_changing(d, *setting, list.text());
}

} // namespace doctor::rules
