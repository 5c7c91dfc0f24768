// The job runs on a slower path, because a component that it would have used did not start.
#include "rules/rule.h"

namespace doctor::rules {

void transport_lost(const Facts &facts, Diagnoses &out)
{
    if (failed(facts) || facts.phase == Phase::survey) {
        return;
    }
    const Candidate *shm = shm_btl(facts);
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    for (const Candidate &candidate : facts.candidates) {
        const bool is_shm = &candidate == shm;
        const bool reaches_nobody = is_shm && started(&candidate) && pml_is(facts, "ob1") &&
                                    candidate.peers_offered > 1 && candidate.peers_reached == 0;
        const bool matters = is_shm || &candidate == ucx || candidate.fate == Fate::not_loaded;
        // A rank that is alone on its host has no use for shared memory.
        if (!matters || (is_shm && !has_local_peers(facts)) ||
            (!reaches_nobody && (!dropped_out(&candidate) || cost_of_losing(facts, candidate) != Severity::warning))) {
            continue;
        }
        Diagnosis &d =
            out.add(Severity::warning, label(candidate)).at_depth(Depth::unknown).headline(is_shm ? "shm" : "other");
        d.with({{"component", label(candidate)},
                {"pml", winner_name(facts, "pml")},
                {"fate", reaches_nobody ? "reaches no other rank" : name_of(candidate.fate)}});
        d.evidence("fate").quote({&candidate, own_reason(candidate)});
        if (!candidate.load_error.empty()) {
            d.evidence("loader", {{"error", candidate.load_error}});
        }
        d.fix("look");
    }
}

} // namespace doctor::rules
