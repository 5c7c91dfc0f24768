// 4.x starts a daemon for a program that runs alone, and that daemon wants ssh even for one host.
#include "rules/rule.h"

namespace doctor::rules {

void no_remote_shell(const Facts &facts, Diagnoses &out)
{
    if (facts.failure.step != Step::launcher || facts.job.launcher != Launcher::none || is_series_5(facts) ||
        !(said_anywhere(facts, {"Unable to start a daemon"}) ||
          contains(facts.failure.error, "Unable to start a daemon"))) {
        return;
    }
    Diagnosis &d = out.add(Severity::error, "launcher");
    d.evidence(facts.job.has_remote_shell ? "daemon" : "no-ssh");
    d.fix("isolate").mca("ess_singleton_isolated", "1");
    d.fix("install").admin();
}

} // namespace doctor::rules
