// Large messages within a host are read straight from the peer by process_vm_readv, which the kernel may refuse.
#include "rules/memory/peers.h"
#include "rules/rule.h"

namespace doctor::rules {

void single_copy_denied(const Facts &facts, Diagnoses &out)
{
    const Candidate *ucx = pml_is(facts, "ucx") ? winner(facts, "pml") : nullptr;
    const Peer *other_user = peer_differing_in(facts, &Identity::user_namespace);
    const Quote said =
        said_late(facts, {"Read -1, expected", "Wrote -1, expected", "process_vm_readv", "process_vm_writev"});
    const bool refused = said && (contains_any(said.line->text, {"not permitted", "not implemented"}) ||
                                  ends_with(said.line->text, "errno = 1") || ends_with(said.line->text, "errno = 38"));
    const bool ucx_has_cma = ucx != nullptr && has(ucx_transports(*ucx), "cma");
    const bool has_other_means =
        ucx_has_cma && (has(ucx_transports(*ucx), "xpmem") || has(ucx_transports(*ucx), "knem"));
    if ((!refused && other_user == nullptr && facts.host.single_copy_error.empty()) ||
        (!ucx_has_cma && !btl_means_to_use_cma(facts))) {
        return;
    }
    // Before 1.16 UCX does not notice, and aborts at the first large message; a job without one loses nothing.
    const Library *library = find_library(facts, "libucp");
    const bool only_suspected =
        ucx_has_cma && !refused && (has_other_means || library == nullptr || version_below(library->version, "1.16"));
    const bool fatal = refused && facts.failure.kind == FailureKind::crash;
    Diagnosis &d =
        out.add(fatal ? Severity::error : (only_suspected ? Severity::note : Severity::warning), "single copy")
            .at_depth(Depth::root);
    d.headline(fatal ? "fatal" : "lost");
    if (other_user != nullptr) {
        d.evidence("user-namespace", {{"ranks", other_user->ranks}, {"rank", facts.job.rank}});
    } else if (facts.host.seccomp) {
        d.evidence("seccomp");
    } else if (facts.host.ptrace_scope > 1) {
        d.evidence("yama", {{"scope", facts.host.ptrace_scope}});
    }
    if (!facts.host.single_copy_error.empty()) {
        d.evidence("trial", {{"error", facts.host.single_copy_error}});
    }
    d.quote(refused ? said : Quote{});
    if (other_user != nullptr && ucx == nullptr && !series_of(facts).has_smsc) {
        d.evidence("may-hang");
    }
    fix_by_double_copy(d, facts);
    d.fix(other_user != nullptr ? "share" : "permit");
}

} // namespace doctor::rules
