// hcoll and ucc bring their own connections through UCX or verbs, whichever pml is selected.
#include "rules/rule.h"

namespace doctor::rules {

void collective_offload_failed(const Facts &facts, Diagnoses &out)
{
    for (const char *name : {"hcoll", "ucc"}) {
        const Candidate *coll = find_candidate(facts, "coll", name);
        // Their error macros write verbose lines (Open MPI 4.1.4, coll_hcoll_debug.h and coll_ucc_debug.h).
        const LogLine *line = coll == nullptr ? nullptr : find_in(coll->log, [](const LogLine &one) {
            return one.level >= Level::error || contains(one.text, "Error: ");
        });
        if (line == nullptr || started(coll)) {
            continue;
        }
        const bool fatal = facts.failure.kind == FailureKind::init_failed && contains(facts.failure.what, "coll");
        Diagnosis &d = out.add(fatal ? Severity::error : Severity::warning, label(*coll)).at_depth(Depth::symptom);
        d.with({{"component", label(*coll)}}).quote({coll, line}).evidence("any-pml");
        d.fix("exclude-coll").mca("coll", component_list(facts, "coll").without(name).text());
    }
}

} // namespace doctor::rules
