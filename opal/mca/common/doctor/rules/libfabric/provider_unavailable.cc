// mtl ofi found no provider: the one that is asked for is absent, has no device, or is on Open MPI's exclude list.
#include "rules/hardware.h"

namespace doctor::rules {

static const Setting *provider_demand(const Facts &facts)
{
    return find_in(facts.settings, [](const Setting &s) {
        return (s.name == "FI_PROVIDER" || ends_with(s.name, "_ofi_provider_include")) && !contains(s.name, "btl_") &&
               !s.value.empty() && s.value[0] != '^';
    });
}

void provider_unavailable(const Facts &facts, Diagnoses &out)
{
    const Candidate *ofi = find_candidate(facts, "mtl", "ofi");
    // With a provider, it failed later than in the choice of one.
    if (ofi == nullptr || ofi->fate != Fate::declined || !ofi->provider.empty() ||
        !said_by(ofi, {"fi_getinfo", "no provider", "clude list"})) {
        return;
    }
    const Setting *demand = provider_demand(facts);
    const bool fatal = failure_lies_with(facts, *ofi);
    if (!fatal &&
        (demand == nullptr || uses_fabric(facts) || pml_is(facts, "ucx") || winner(facts, "pml") == nullptr)) {
        return;
    }
    // Sites set FI_PROVIDER for other MPIs and other hosts too.
    const Severity severity =
        fatal ? Severity::error : std::max(cost_of_losing(facts, *ofi), cost_of_no_effect(facts, *demand, out));
    Diagnosis &d = out.add(severity, label(*ofi)).cite(demand);
    const std::string excluded = facts.variables.count("opal_common_ofi_provider_exclude") > 0
                                     ? variable_value(facts, "opal_common_ofi_provider_exclude")
                                     : variable_value(facts, "mtl_ofi_provider_exclude");
    const std::string wanted = demand != nullptr ? before(before(demand->value, ","), ";") : "";
    d.with({{"wanted", wanted}, {"excluded", excluded}, {"providers", join(facts.ofi_providers)}});
    const bool exists = has(facts.ofi_providers, wanted) || facts.ofi_providers.empty();
    if (demand == nullptr) {
        d.headline("none").at_depth(Depth::symptom).evidence("exclude-list");
    } else if (demand->name == "FI_PROVIDER" && has(split(excluded, ","), wanted)) {
        d.headline("excluded").evidence("exclude-list");
        d.fix("admit").mca("mtl_ofi_provider_include", wanted);
    } else if (exists) {
        d.headline("no-device").at_depth(Depth::symptom).quote({ofi, own_reason(*ofi)});
    } else {
        d.headline("absent");
        const std::string nearest = wanted.size() > 3 ? nearest_name(wanted, facts.ofi_providers) : "";
        if (!nearest.empty() && !starts_with(wanted, "psm")) {
            Remedy &remedy = fix_by_changing(d, *demand, replace_all(demand->value, wanted, nearest));
            if (demand->name == "FI_PROVIDER" && has(split(excluded, ","), nearest)) {
                remedy.mca("mtl_ofi_provider_include", nearest);
            }
        }
        d.fix("other-libfabric").admin();
    }
    if (!facts.ofi_providers.empty()) {
        d.evidence("providers");
    }
    d.cite(find_library(facts, "libfabric"));
    if (fatal) {
        fix_by_excluding(d, facts, *ofi);
    } else {
        d.evidence("runs-on", {{"pml", winner_name(facts, "pml")}})
            .fix("drop", {{"name", short_name(demand->name)}})
            .unset(demand->name);
    }
}

} // namespace doctor::rules
