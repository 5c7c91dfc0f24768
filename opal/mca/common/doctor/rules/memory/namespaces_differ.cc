// UCX cannot open a local peer's shared memory across namespaces: posix goes through /proc/PID/fd, and sysv
// needs the IPC namespace.
#include "rules/memory/peers.h"
#include "rules/rule.h"

namespace doctor::rules {

void namespaces_differ(const Facts &facts, Diagnoses &out)
{
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    if (!started(ucx) || !has_local_peers(facts) || ucx_lacks_path(facts) == PathLack::within_host) {
        return;
    }
    const Peer *ipc = peer_differing_in(facts, &Identity::ipc_namespace);
    const std::pair<const char *, const Peer *> differences[] = {
        {"user namespace", peer_differing_in(facts, &Identity::user_namespace)},
        {"PID namespace", peer_differing_in(facts, &Identity::pid_namespace)},
        {"IPC namespace", ipc},
        {"/dev/shm", peer_differing_in(facts, &Identity::shm_mount)}};
    Strings kinds;
    const Peer *peer = nullptr;
    for (const auto &[kind, differing] : differences) {
        if (differing != nullptr) {
            kinds.emplace_back(kind);
            peer = differing;
        }
    }
    const bool fatal = peer_unreachable(facts) && (!spans_hosts(facts) || facts.failure.step == Step::add_procs);
    // Across IPC namespaces UCX takes its peers for remote, and goes on over the network.
    const bool lost_shm = ipc != nullptr && ucx_has(*ucx, Medium::shared_memory);
    if (peer == nullptr || (!fatal && !lost_shm)) {
        return;
    }
    Diagnosis &d = out.add(fatal ? Severity::error : Severity::warning, label(*ucx)).at_depth(Depth::root);
    d.headline(fatal ? "fatal" : "slow")
        .with({{"kinds", join(kinds, " and ")},
               {"ranks", peer->ranks},
               {"rank", facts.job.rank},
               {"host", facts.host.name}});
    d.evidence("differ").quote({ucx, gravest(ucx->log)}).cite(find_setting(facts, "UCX_TLS"));
    if (ipc == nullptr) {
        d.fix("sysv").set("UCX_TLS", ucx_list_without(facts, {"posix", "cma"}, "sysv"));
    }
    d.fix("share");
    if (ipc != nullptr) {
        d.fix("network").set("UCX_TLS", ucx_list_without(facts, {"posix", "sysv", "cma"}, "tcp"));
    }
}

} // namespace doctor::rules
