// What the rules about ranks that share a host have in common.
#pragma once

#include "rules/rule.h"

namespace doctor::rules {

// A local rank for which one of the ids is known to differ.
inline const Peer *peer_differing_in(const Facts &facts, std::string Identity::*id)
{
    const std::string &own = facts.host.identity.*id;
    return find_in(facts.peers, [&](const Peer &peer) {
        return peer.local && !own.empty() && !(peer.identity.*id).empty() && peer.identity.*id != own;
    });
}

inline bool uses_shm_btl(const Facts &facts)
{
    return pml_is(facts, "ob1") && started(shm_btl(facts)) && has_local_peers(facts);
}

// Whether large messages within the host are to go by process_vm_readv.
inline bool btl_means_to_use_cma(const Facts &facts)
{
    if (!uses_shm_btl(facts)) {
        return false;
    }
    if (series_of(facts).has_smsc) {
        const Candidate *cma = find_candidate(facts, "smsc", "cma");
        return cma != nullptr && cma->fate != Fate::excluded && find_candidate(facts, "smsc", "xpmem") == nullptr;
    }
    return variable_value(facts, "btl_vader_single_copy_mechanism") == "cma";
}

inline void fix_by_double_copy(Diagnosis &d, const Facts &facts)
{
    Remedy &remedy = d.fix("no-single-copy");
    if (pml_is(facts, "ucx")) {
        remedy.set("UCX_TLS", ucx_list_without(facts, {"cma"}, "sysv"));
    } else if (series_of(facts).has_smsc) {
        remedy.mca("smsc", component_list(facts, "smsc").without("cma").text());
    } else {
        remedy.mca("btl_vader_single_copy_mechanism", "none");
    }
}

} // namespace doctor::rules
