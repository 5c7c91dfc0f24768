// pml_doctor_expect: the user asked for the job to stop unless it runs a certain way.
#include "facts/expectation.h"
#include "facts/peers.h"
#include "rules/rule.h"

namespace doctor::rules {

void expectation_not_met(const Facts &facts, Diagnoses &out)
{
    if (facts.failure.what != "pml_doctor_expect") {
        return;
    }
    Diagnosis &d = out.add(Severity::error, "expectation").with({{"expect", facts.job.expect}});
    const std::vector<Unmet> all_unmet = unmet_expectations(facts);
    if (!any_in(all_unmet, [](const Unmet &unmet) { return unmet.why != Unmet::Why::cannot_tell; })) {
        d.headline("cannot-tell");
    }
    for (const Unmet &unmet : all_unmet) {
        const Words words = {{"term", unmet.term}};
        if (unmet.why == Unmet::Why::not_understood) {
            d.headline("invalid").evidence("not-understood", words);
            continue;
        }
        d.evidence(unmet.why == Unmet::Why::cannot_tell ? "cannot-tell" : "otherwise",
                   {{"term", unmet.term}, {"outcome", describe_choice(describe_self(facts))}});
        if (unmet.why == Unmet::Why::cannot_tell) {
            continue;
        }
        const std::string key = before(unmet.term, "=");
        const Candidate *wanted = key == "rdma"
                                      ? find_candidate(facts, "pml", "ucx")
                                      : find_candidate(facts, key == "provider" ? "mtl" : key,
                                                       key == "provider" ? "ofi" : between(unmet.term, "=", ""));
        if (wanted != nullptr && !started(wanted)) {
            const std::string reason = fate_reason(facts, *wanted);
            d.evidence("fate", {{"component", label(*wanted)},
                                {"fate", name_of(wanted->fate) + (reason.empty() ? "" : ": " + reason)}});
        }
        if (key == "rdma" && facts.host.examined && active_rdma_ports(facts).empty()) {
            d.evidence("no-port");
        }
        if (key == "pml" && wanted != nullptr && (wanted->fate == Fate::excluded || wanted->fate == Fate::outbid)) {
            d.fix("select", {{"component", label(*wanted)}}).mca("pml", wanted->name);
        }
    }
    d.fix("drop").mca("pml_doctor_expect", "");
}

} // namespace doctor::rules
