// The variables name a PMIx server that does not answer: they are stale, or the rank is walled off from it.
#include "rules/rule.h"

namespace doctor::rules {

void launcher_unreachable(const Facts &facts, Diagnoses &out)
{
    const Setting *address =
        find_in(facts.settings, [](const Setting &s) { return starts_with(s.name, "PMIX_SERVER_URI"); });
    if (address == nullptr || !launcher_not_reached(facts)) {
        return;
    }
    Diagnosis &d = out.add(Severity::error, "launcher").at_depth(Depth::symptom);
    d.headline(failed(facts) ? "failed" : "alone")
        .with({{"address", between(address->value, ";", "")}})
        .evidence("address");
    d.quote({nullptr, gravest(facts.log)});
    if (facts.host.examined && facts.host.interfaces.empty()) {
        d.at_depth(Depth::root).evidence("no-network");
        d.fix("share-network");
        return;
    }
    if (facts.host.examined && launcher_program(facts).empty()) {
        d.evidence("no-launcher");
    }
    Remedy &remedy = d.fix("stale");
    for (const std::string &name : launcher_program(facts).empty() ? facts.job.launcher_variables : Strings{}) {
        remedy.unset(name);
    }
    d.fix("share-network");
}

} // namespace doctor::rules
