// A component ran out of file descriptors.
#include "rules/rule.h"

namespace doctor::rules {

void descriptors_exhausted(const Facts &facts, Diagnoses &out)
{
    const Choices symptoms = {"Too many open files", "maximal number of files", "error 24", "(24)"};
    const Quote said = said_anywhere(facts, symptoms);
    const Candidate *unloaded =
        find_in(facts.candidates, [&](const Candidate &c) { return contains_any(c.load_error, symptoms); });
    const Limit &limit = facts.host.descriptors;
    // Open MPI often fails without naming the error. No MPI job starts on so few.
    const bool hopeless = limit.soft >= 0 && limit.soft < 32 && facts.failure.kind == FailureKind::init_failed;
    if ((!said && unloaded == nullptr && !hopeless) || facts.failure.kind == FailureKind::crash) {
        return;
    }
    const Candidate *candidate = said ? said.candidate : unloaded;
    const bool is_late = said && said.candidate == nullptr && facts.phase == Phase::running;
    const Severity severity = candidate != nullptr && !hopeless
                                  ? cost_of_losing(facts, *candidate)
                                  : (failed(facts) || is_late ? Severity::error : Severity::warning);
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
    } else {
        d.fix(facts.job.launcher == Launcher::srun || find_setting(facts, "SLURM_JOB_ID") != nullptr ? "raise-slurm"
                                                                                                     : "raise-hard")
            .admin();
    }
    if (candidate != nullptr && severity == Severity::error) {
        fix_by_excluding(d, facts, *candidate);
    }
}

} // namespace doctor::rules
