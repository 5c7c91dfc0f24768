// pml cm bids 25, against ob1's 20, whenever libfabric has any provider that Open MPI does not exclude.
#include "rules/rule.h"

namespace doctor::rules {

void network_wins_on_one_host(const Facts &facts, Diagnoses &out)
{
    const std::string provider = winning_provider(facts);
    if (!pml_is(facts, "cm") || provider.empty() || spans_hosts(facts) || !has_local_peers(facts)) {
        return;
    }
    const bool fatal = failure_lies_with(facts, *winner(facts, "mtl")) && facts.failure.kind != FailureKind::crash;
    // On a fabric with a provider of its own, cm is the intended path. psm3 has shared memory, but claims any card.
    const Transport *main = main_provider(provider);
    const bool claims_any_card = main != nullptr && main->network == Network::verbs;
    if (!local_ranks_talk_slowly(facts) && !(fatal && claims_any_card)) {
        return;
    }
    const bool chosen = asked_for(facts, *winner(facts, "pml")) || asked_for(facts, *winner(facts, "mtl"));
    const Candidate *ob1 = find_candidate(facts, "pml", "ob1");
    if ((chosen && !fatal) || (ob1 != nullptr && ob1->fate == Fate::excluded && !fatal)) {
        return;
    }
    Diagnosis &d = out.add(fatal ? Severity::error : Severity::warning, "pml cm")
                       .at_depth(Depth::symptom)
                       .headline(fatal ? "fatal" : "slow");
    Strings bids;
    for (const Candidate &candidate : facts.candidates) {
        if (candidate.framework == "pml" && candidate.priority > 0) {
            bids.push_back(candidate.name + " " + std::to_string(candidate.priority));
        }
    }
    d.with({{"provider", provider},
            {"bids", join(bids)},
            {"ranks", facts.job.size},
            {"network", winner(facts, "mtl")->fabric}});
    d.evidence("bids").evidence("provider").quote({nullptr, gravest(facts.late_log)});
    for (const char *name : {"opal_common_ofi_provider_include", "mtl_ofi_provider_include"}) {
        d.cite(find_mca(facts, name));
    }
    d.cite(find_setting(facts, "FI_PROVIDER"));
    d.fix("ob1").mca("pml", "ob1");
}

} // namespace doctor::rules
