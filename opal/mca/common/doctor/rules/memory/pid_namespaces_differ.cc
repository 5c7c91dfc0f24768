// The shared-memory btl tells processes apart by their ids, which mean nothing across PID namespaces.
#include "rules/memory/peers.h"
#include "rules/rule.h"

namespace doctor::rules {

void pid_namespaces_differ(const Facts &facts, Diagnoses &out)
{
    const Peer *peer = peer_differing_in(facts, &Identity::pid_namespace);
    if (peer == nullptr || !uses_shm_btl(facts)) {
        return;
    }
    const bool same_id = peer->identity.pid == facts.host.identity.pid;
    if (!same_id && !btl_means_to_use_cma(facts)) {
        return;
    }
    const bool in_mpi = any_in(facts.failure.frames, [](const std::string &frame) {
        return starts_with_any(frame, {"mca_", "libopen-pal"});
    });
    Diagnosis &d =
        out.add(same_id || in_mpi ? Severity::error : Severity::warning, label(*shm_btl(facts))).at_depth(Depth::root);
    d.headline(same_id ? "same-id" : "copy");
    d.with({{"ranks", peer->ranks}, {"rank", facts.job.rank}, {"pid", peer->identity.pid}})
        .evidence(same_id ? "same-id" : "differ");
    d.fix("share");
    if (same_id) {
        fix_by_excluding(d, facts, *shm_btl(facts));
    } else {
        fix_by_double_copy(d, facts);
    }
}

} // namespace doctor::rules
