// UCX's own configure leaves thread support out unless it is given --enable-mt.
#include "rules/rule.h"

namespace doctor::rules {

void ucx_no_thread_support(const Facts &facts, Diagnoses &out)
{
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const Quote refusal = dropped_out(ucx) ? said_by(ucx, {"does not support MPI_THREAD_MULTIPLE"}) : Quote{};
    if (!refusal) {
        return;
    }
    // UCX had passed Open MPI's gate. With a bid of 19 it would have lost to ob1 anyway.
    const bool would_have_lost =
        said_by(ucx, {"support level is transports only"}) && started(find_candidate(facts, "pml", "ob1"));
    const Severity severity =
        would_have_lost && !failure_lies_with(facts, *ucx) ? Severity::note : cost_of_losing(facts, *ucx);
    Diagnosis &d = out.add(severity, label(*ucx)).at_depth(Depth::root);
    d.headline(severity == Severity::error ? "fatal" : "fallback").with({{"pml", winner_name(facts, "pml")}});
    d.quote(refusal).cite(find_library(facts, "libucp"));
    const bool is_python = find_library(facts, "mpi4py") != nullptr;
    if (is_python) {
        d.evidence("mpi4py");
    }
    if (severity == Severity::error) {
        d.cite(find_mca(facts, "pml"));
    }

    const Setting *python_level = find_setting(facts, "MPI4PY_RC_THREAD_LEVEL");
    if (is_python && (python_level == nullptr || python_level->value == "multiple")) {
        d.fix("python-level").set("MPI4PY_RC_THREAD_LEVEL", "serialized");
    } else {
        d.fix("program-level");
    }
    d.fix("rebuild").admin();
    if (severity == Severity::error) {
        fix_by_excluding(d, facts, *ucx);
    }
}

} // namespace doctor::rules
