// An include list and an exclude list of the same thing, of which Open MPI accepts only one.
#include "rules/rule.h"

namespace doctor::rules {

void conflicting_variables(const Facts &facts, Diagnoses &out)
{
    for (const Setting &include : facts.settings) {
        if (!starts_with(include.name, mca_variable("btl_")) || !ends_with(include.name, "_if_include") ||
            include.value.empty()) {
            continue;
        }
        const Setting *exclude = find_setting(facts, replace_all(include.name, "_include", "_exclude"));
        const Candidate *btl = find_candidate(facts, "btl", between(include.name, "btl_", "_"));
        // Open MPI objects only when both come from the same kind of source; otherwise the stronger one wins.
        if (exclude == nullptr || !dropped_out(btl) ||
            !said_anywhere(facts, {"mutually-exclusive-vars", "specified include and exclude"})) {
            continue;
        }
        Diagnosis &d = out.add(std::max(cost_of_losing(facts, *btl), Severity::warning), label(*btl))
                           .at_depth(Depth::root)
                           .job_wide();
        d.with({{"component", label(*btl)}, {"name", short_name(exclude->name)}}).cite(&include).cite(exclude);
        if (exclude->file.empty()) {
            d.fix("drop").unset(exclude->name);
        } else {
            d.fix("drop-line", {{"file", exclude->file}, {"line", exclude->line}}).set(include.name, include.value);
        }
    }
}

} // namespace doctor::rules
