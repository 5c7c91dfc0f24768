// UCX started, but with no transport that reaches some other rank.
#include "rules/rule.h"

namespace doctor::rules {

static const Peer *peer_with_nothing_in_common(const Facts &facts, const Strings &own)
{
    return find_in(facts.peers, [&](const Peer &peer) {
        return peer.pml == "ucx" && !peer.transports.empty() && !any_in(own, [&](const std::string &transport) {
                   const Medium medium = medium_of(Layer::ucx, transport);
                   return has(peer.transports, transport) && medium != Medium::none &&
                          (peer.local || medium != Medium::shared_memory);
               });
    });
}

void ucx_no_path(const Facts &facts, Diagnoses &out)
{
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    if (!started(ucx)) {
        return;
    }
    const Strings own = ucx_transports(*ucx);
    const PathLack lack = ucx_lacks_path(facts);
    const Peer *peer = peer_with_nothing_in_common(facts, own);
    if (lack == PathLack::none && (peer == nullptr || !ucx_list_is_whole(*ucx) || !peer_unreachable(facts))) {
        return;
    }
    const bool local = lack == PathLack::none ? peer->local : lack == PathLack::within_host;
    const Setting *transports = find_setting(facts, "UCX_TLS");
    const Setting *devices = find_setting(facts, local ? "UCX_SHM_DEVICES" : "UCX_NET_DEVICES");
    Diagnosis &d = out.add(Severity::error, label(*ucx))
                       .at_depth(transports != nullptr || devices != nullptr ? Depth::cause : Depth::symptom);
    d.headline(local ? "local" : "remote").evidence("has", {{"has", join(own)}}).cite(transports).cite(devices);
    if (peer != nullptr && peer->local == local) {
        const auto theirs = peer->settings.find("UCX_TLS");
        d.evidence("peer", {{"ranks", peer->ranks},
                            {"host", join(peer->hosts)},
                            {"has", join(peer->transports)},
                            {"setting", theirs != peer->settings.end() ? "UCX_TLS=" + theirs->second : "no UCX_TLS"}});
    }
    d.quote(said_anywhere(facts, {"no active messages transport", "ucp_ep_create(proc="}));

    NameList list = NameList::parse(setting_value(facts, "UCX_TLS"));
    const bool widen = lack == PathLack::within_host && !spans_hosts(facts) && !list.excludes;
    const bool over_tcp = spans_hosts(facts) && active_rdma_ports(facts).empty();
    Remedy &remedy = d.fix(widen ? "add-shm" : (over_tcp ? "all-tcp" : "all"));
    remedy.set("UCX_TLS", widen && transports != nullptr ? list.with("self").with("sm").text() : "all");
    if (devices != nullptr) {
        remedy.set(devices->name, "all");
    }
}

} // namespace doctor::rules
