// Each rank has a /dev/shm of its own, so none finds its peers' files.
#include "rules/memory/peers.h"
#include "rules/rule.h"

namespace doctor::rules {

void shm_not_shared(const Facts &facts, Diagnoses &out)
{
    const Peer *peer = peer_differing_in(facts, &Identity::shm_mount);
    const std::string backing = variable_value(facts, "btl_" + shm_btl_name(facts) + "_backing_directory");
    if (peer == nullptr || !uses_shm_btl(facts) || !starts_with(backing, "/dev/shm")) {
        return;
    }
    const Candidate *btl = shm_btl(facts);
    const bool has_other_path = started(find_candidate(facts, "btl", "tcp"));
    const bool fatal = peer_unreachable(facts) || facts.failure.kind == FailureKind::crash || !has_other_path;
    Diagnosis &d = out.add(fatal ? Severity::error : Severity::warning, label(*btl)).at_depth(Depth::root);
    d.with({{"ranks", peer->ranks}, {"rank", facts.job.rank}}).evidence("mounts").quote({btl, gravest(btl->log)});
    d.fix("share");
    fix_by_excluding(d, facts, *btl);
}

} // namespace doctor::rules
