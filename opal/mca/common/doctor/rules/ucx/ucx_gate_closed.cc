// Open MPI lets pml ucx start only if UCX has a transport in opal_common_ucx_tls, and lets it win only on
// a device in opal_common_ucx_devices.
#include "rules/rule.h"

namespace doctor::rules {

void ucx_gate_closed(const Facts &facts, Diagnoses &out)
{
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const Quote verdict = said_by(ucx, {"support level is none", "support level is transports only"});
    const bool closed = verdict && contains(verdict.line->text, "none");
    if (!verdict || (!closed && ucx->fate != Fate::outbid)) {
        return;
    }
    const Setting *gate =
        find_in(facts.settings, [](const Setting &s) { return ends_with(s.name, "_ucx_tls") && !s.unregistered; });
    const Setting *transports = find_setting(facts, "UCX_TLS");
    const Setting *meant = gate != nullptr && gate->file.empty() ? gate : (closed ? transports : nullptr);
    const bool fatal = failure_lies_with(facts, *ucx);
    if (!fatal && (meant == nullptr || uses_fabric(facts) || winner(facts, "pml") == nullptr)) {
        return;
    }
    Diagnosis &d =
        out.add(fatal ? Severity::error : cost_of_no_effect(facts, *meant, out), label(*ucx)).at_depth(Depth::symptom);
    d.headline(fatal ? "fatal" : "fallback")
        .with({{"pml", winner_name(facts, "pml")}, {"has", join(ucx_transports(*ucx))}});
    const std::string variable = closed ? "opal_common_ucx_tls" : "opal_common_ucx_devices";
    d.quote(verdict).evidence(closed ? "transports" : "devices", {{"wanted", variable_value(facts, variable)}});
    d.cite(gate).cite(transports).cite(fatal ? find_mca(facts, "pml") : nullptr);
    if (transports != nullptr && closed) {
        d.evidence("not-the-gate");
    }
    const bool has_rdma = ucx_has(*ucx, Medium::fabric);
    d.fix(has_rdma || !spans_hosts(facts) ? "open" : "open-tcp")
        .mca("opal_common_ucx_tls", "any")
        .mca("opal_common_ucx_devices", "any");
    if (fatal) {
        fix_by_excluding(d, facts, *ucx);
    }
}

} // namespace doctor::rules
