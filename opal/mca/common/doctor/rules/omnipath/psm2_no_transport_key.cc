// PSM2 keeps jobs apart by a key that the launcher is to provide. 5.0's mpirun may give none, but the variable
// of 4.1 is still read (Open MPI 5.0.7, ompi/mca/mtl/psm2/mtl_psm2.c).
#include "rules/hardware.h"

namespace doctor::rules {

void psm2_no_transport_key(const Facts &facts, Diagnoses &out)
{
    const Candidate *psm2 = find_candidate(facts, "mtl", "psm2");
    const Quote said = psm2 != nullptr && gravest(psm2->log) != nullptr ? said_by(psm2, {"no uuid present"}) : Quote{};
    if (!said) {
        return;
    }
    const std::string variable = mca_variable("orte_precondition_transports");
    Diagnosis &d = out.add(cost_of_losing(facts, *psm2), label(*psm2)).at_depth(Depth::root);
    if (contains(said.line->text, "could not be parsed")) {
        d.headline("malformed");
    }
    d.job_wide().quote(said);
    // A key in a report is no secret, so the fix that makes a fresh one leaves that to the shell.
    d.fix("fresh").command("export " + variable + "=$(od -An -N16 -tx8 /dev/urandom | xargs | tr ' ' -)");
    d.fix("fixed").set(variable, "0123456789abcdef-0123456789abcdef");
}

} // namespace doctor::rules
