// 5.0 serves one kind of GPU in a process, and stops if two of its accelerator components start
// (Open MPI 5.0.7, opal/mca/accelerator/base/accelerator_base_select.c).
#include "rules/hardware.h"

namespace doctor::rules {

void gpu_two_accelerators(const Facts &facts, Diagnoses &out)
{
    const Quote said = failed(facts) ? said_anywhere(facts, {"Multiple Accelerators Found"}) : Quote{};
    if (!said) {
        return;
    }
    Strings kinds = split(between(said.line->text, "initialized successfully: ", "."), ", ");
    kinds = kinds.size() > 1 ? kinds : Strings{"cuda", "rocm"};
    Diagnosis &d = out.add(Severity::error, "accelerator").at_depth(Depth::root).job_wide().quote(said);
    for (const std::string &kind : kinds) {
        d.fix("pick", {{"kind", kind}}).mca("accelerator", kind);
    }
    d.fix("none").mca("accelerator", "null");
}

} // namespace doctor::rules
