// A component ran out of file descriptors.
#include "rules/limits.h"
#include "rules/rule.h"

namespace doctor::rules {

void descriptors_exhausted(const Facts &facts, Diagnoses &out)
{
    const Choices symptoms = {"Too many open files", "maximal number of files"};
    const Quote said = said_anywhere(facts, symptoms);
    const Candidate *unloaded =
        find_in(facts.candidates, [&](const Candidate &c) { return contains_any(c.load_error, symptoms); });
    const Limit &limit = facts.host.descriptors;
    // "Too many open files in system" is the whole host's table, and no limit of this process.
    if (limit.soft < 0 ||
        contains(said ? said.line->text : (unloaded != nullptr ? unloaded->load_error : ""), "files in system")) {
        return;
    }
    // Open MPI often fails without naming the error. No MPI job starts on so few.
    const bool hopeless = limit.soft < 32 && facts.failure.kind == FailureKind::init_failed;
    if ((!said && unloaded == nullptr && !hopeless) || facts.failure.kind == FailureKind::crash) {
        return;
    }
    const Candidate *candidate = said ? said.candidate : unloaded;
    const bool is_late = said && said.candidate == nullptr && facts.phase == Phase::running;
    const Severity severity =
        candidate != nullptr && !hopeless
            ? cost_of_losing(facts, *candidate)
            : (facts.failure.kind == FailureKind::init_failed || is_late ? Severity::error : Severity::warning);
    if (candidate != nullptr && started(candidate) && severity != Severity::error) {
        return;
    }
    Diagnosis &d = out.add(severity, candidate != nullptr ? label(*candidate) : "descriptors");
    d.at_depth(said || unloaded != nullptr ? Depth::root : Depth::symptom)
        .headline(said || unloaded != nullptr ? "sure" : "probably");
    d.with({{"soft", limit.soft}, {"hard", limit.hard < 0 ? "unlimited" : std::to_string(limit.hard)}})
        .quote(said)
        .evidence("limits");
    if (limit.hard < 0 || limit.hard > limit.soft) {
        d.fix("raise-soft").mca("opal_set_max_sys_limits", "openfiles:max");
    } else if (!fix_limit_of_batch_system(d, facts, {"LimitNOFILE", "H_DESCRIPTORS", "131072"})) {
        d.fix("raise-hard").admin();
    }
    if (candidate != nullptr && severity == Severity::error) {
        fix_by_excluding(d, facts, *candidate);
    }
}

} // namespace doctor::rules
