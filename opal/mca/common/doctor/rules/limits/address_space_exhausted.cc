// A limit on virtual memory makes mappings fail, although the host has memory to spare.
#include "rules/rule.h"

namespace doctor::rules {

void address_space_exhausted(const Facts &facts, Diagnoses &out)
{
    const Limit &limit = facts.host.address_space;
    if (limit.soft < 0) {
        return;
    }
    const Choices symptoms = {"Cannot allocate memory", "failed to map segment", "cannot map zero-fill",
                              "Out of memory", "pthread_create"};
    const Quote said = said_anywhere(facts, symptoms);
    const Candidate *unloaded =
        find_in(facts.candidates, [&](const Candidate &c) { return contains_any(c.load_error, symptoms); });
    // Registering memory with a card fails with the same words, for another limit.
    const bool has_words =
        (said && !contains_any(said.line->text, {"ibv_", "reg_mr", "memlock"})) || unloaded != nullptr;
    const bool nearly_full = facts.host.address_space_used > limit.soft - (64LL << 20U);
    if (!has_words && !(nearly_full && facts.failure.kind == FailureKind::init_failed)) {
        return;
    }
    const Candidate *candidate = said ? said.candidate : unloaded;
    const Severity severity = candidate != nullptr && !nearly_full
                                  ? cost_of_losing(facts, *candidate)
                                  : (failed(facts) ? Severity::error : Severity::warning);
    Diagnosis &d = out.add(severity, candidate != nullptr ? label(*candidate) : "address space")
                       .at_depth(has_words ? Depth::root : Depth::symptom);
    d.with({{"soft", byte_size(limit.soft)},
            {"hard", byte_size(limit.hard)},
            {"used", byte_size(facts.host.address_space_used)}})
        .quote(said);
    if (unloaded != nullptr) {
        d.evidence("loader", {{"error", unloaded->load_error}});
    }
    d.evidence(facts.host.address_space_used < 0 ? "limits" : "usage");
    if (limit.hard < 0 || limit.hard > limit.soft) {
        d.fix("raise-soft").command("ulimit -v " + (limit.hard < 0 ? "unlimited" : std::to_string(limit.hard / 1024)));
    } else {
        d.fix("raise-hard").admin();
    }
}

} // namespace doctor::rules
