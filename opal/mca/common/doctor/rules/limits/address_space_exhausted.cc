// A limit on virtual memory makes mappings fail, although the host has memory to spare.
#include "rules/limits.h"
#include "rules/rule.h"

namespace doctor::rules {

// The shared-memory btl maps one segment for each local rank, and its error does not name the size.
static long long bytes_wanted(const Facts &facts, const Quote &said)
{
    const std::string name = "btl_" + shm_btl_name(facts) + "_segment_size";
    const bool of_segment = said && said.candidate != nullptr && said.candidate == shm_btl(facts);
    const long long segment = of_segment ? to_number(variable_value(facts, name)).value_or(0) : 0;
    constexpr long long most = 1LL << 40U;
    return std::max(std::clamp(segment, 0LL, most) * std::clamp(facts.job.local_size, 1, 65536),
                    said ? std::clamp(bytes_asked_for(said.line->text), 0LL, most) : 0);
}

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
    // Registering memory with a card, or making an endpoint on it, fails with the same words for other limits.
    const bool has_words =
        (said && !contains_any(said.line->text, {"ibv_", "reg_mr", "memlock", "fi_"})) || unloaded != nullptr;
    const long long used = facts.host.address_space_used;
    out.needs.host = out.needs.host || (has_words && used < 0 && !facts.host.examined);
    // Those words have many causes, so what was asked for must not have fitted. Where the size is not
    // stated, a transport is taken to want at most 1 GiB, and a library's file 256 MiB.
    const long long room = limit.soft - std::max(used, 0LL);
    const long long unstated = said && used >= 0 ? 1LL << 30U : 256LL << 20U;
    const bool nearly_full = used >= 0 && room < 64LL << 20U;
    if (has_words ? room > unstated + bytes_wanted(facts, said)
                  : !(nearly_full && facts.failure.kind == FailureKind::init_failed)) {
        return;
    }
    // After MPI_Init it is the program that has taken the memory, or asks for it.
    if (said && said.candidate == nullptr && facts.phase == Phase::running && !transport_failed_in_call(facts)) {
        return;
    }
    const Candidate *candidate = said ? said.candidate : unloaded;
    const bool ends_init = nearly_full && facts.failure.kind == FailureKind::init_failed;
    const Severity severity = candidate != nullptr && !ends_init ? cost_of_losing(facts, *candidate)
                                                                 : (failed(facts) ? Severity::error : Severity::note);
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
