// The pml list rules out ob1, which runs anywhere: by excluding it, or by naming it after another.
#include "rules/rule.h"

namespace doctor::rules {

void pml_list_leaves_none(const Facts &facts, Diagnoses &out)
{
    const Setting *setting = find_mca(facts, "pml");
    const Candidate *ob1 = find_candidate(facts, "pml", "ob1");
    if (!no_pml_left(facts) || setting == nullptr || ob1 == nullptr) {
        return;
    }
    const NameList list = component_list(facts, "pml");
    const bool stands_second = ob1->fate == Fate::not_asked && !list.excludes && list.names.size() > 1;
    if (!stands_second && !(list.excludes && ob1->fate == Fate::excluded)) {
        return;
    }
    Diagnosis &d = out.add(Severity::error, "pml list").job_wide().headline(stands_second ? "second" : "excluded");
    d.at_depth(stands_second ? Depth::cause : Depth::symptom).cite(setting);
    for (const Candidate &candidate : facts.candidates) {
        if (candidate.framework == "pml" && candidate.name != "doctor" && dropped_out(&candidate)) {
            d.evidence("dropped", {{"component", label(candidate)}}).quote({&candidate, own_reason(candidate)});
        }
    }
    if (spans_hosts(facts)) {
        d.evidence("tcp");
    }
    fix_by_changing(d, *setting, stands_second ? "ob1" : list.with("ob1").text());
}

} // namespace doctor::rules
