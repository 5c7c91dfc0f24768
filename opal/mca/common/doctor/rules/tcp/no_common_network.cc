// btl tcp finds no pair of addresses by which two hosts could talk. Open MPI 5 takes one address for each interface,
// and often its IPv6 one, whether or not that leads anywhere.
#include "rules/rule.h"
#include "rules/tcp/connections.h"

namespace doctor::rules {

static bool offers_family(const Facts &facts, const std::vector<Interface> &interfaces, bool ipv6)
{
    return any_in(interfaces, [&](const Interface &one) {
        return !is_loopback(one) && is_ipv6(one.address) == ipv6 &&
               (&interfaces != &facts.host.interfaces || tcp_may_use(facts, one));
    });
}

// The setting that turns off the only family that the host has.
static void explain_disabled_family(const Facts &facts, const Setting &disabled, Diagnoses &out)
{
    const auto &own = facts.host.interfaces;
    const bool is_6 = disabled.value == "6";
    const bool has_it =
        any_in(own, [&](const Interface &one) { return !is_loopback(one) && is_ipv6(one.address) == is_6; });
    const bool has_other = any_in(own, [&](const Interface &one) {
        return !is_loopback(one) && is_ipv6(one.address) != is_6 && (is_6 || speaks_ipv6(facts));
    });
    if (has_it && !has_other) {
        Diagnosis &d = out.add(Severity::error, "btl tcp").at_depth(Depth::root).headline("disabled");
        d.with({{"here", facts.host.name}, {"family", disabled.value}}).cite(&disabled);
        d.evidence("addresses", {{"host", facts.host.name}, {"addresses", describe_addresses(own)}});
        fix_by_changing(d, disabled, "0");
    }
}

void no_common_network(const Facts &facts, Diagnoses &out)
{
    if (!spans_hosts(facts) || !pml_is(facts, "ob1")) {
        return;
    }
    const Candidate *tcp = find_candidate(facts, "btl", "tcp");
    const Setting *disabled = find_mca(facts, "btl_tcp_disable_family");
    if (disabled != nullptr && is_one_of(disabled->value, {"4", "6"}) && tcp != nullptr &&
        tcp->fate != Fate::excluded && (route_of(facts).between.medium == Medium::none || peer_unreachable(facts))) {
        out.needs.host = out.needs.host || !facts.host.examined;
        explain_disabled_family(facts, *disabled, out);
    }
    if (!started(tcp) || !peer_unreachable(facts)) {
        return;
    }
    out.needs.host = out.needs.peers = out.needs.host || out.needs.peers || !facts.host.examined;
    const Quote said = said_anywhere(facts, {"Unable to find reachable pairing"});
    const auto &own = facts.host.interfaces;
    const auto shares = [&](const Peer &peer, bool ipv6) {
        return offers_family(facts, own, ipv6) && offers_family(facts, peer.interfaces, ipv6);
    };
    const Peer *peer = find_in(facts.peers, [&](const Peer &other) {
        return !other.local && has(other.btls, "tcp") && !other.interfaces.empty() && !own.empty() &&
               (said || (!shares(other, false) && !shares(other, true)));
    });
    if (peer == nullptr) {
        return;
    }
    const Interface *common = common_interface(facts);
    const bool has_ipv6 = speaks_ipv6(facts) && variable_value(facts, "btl_tcp_disable_family") != "6" &&
                          (offers_family(facts, own, true) || offers_family(facts, peer->interfaces, true));
    const bool ipv4_would_do = common != nullptr && !is_ipv6(common->address) && tcp_may_use(facts, *common);
    Diagnosis &d = out.add(Severity::error, "tcp").with({{"here", facts.host.name}, {"there", join(peer->hosts)}});
    d.quote(said)
        .cite(find_mca(facts, "btl_tcp_if_include"))
        .cite(find_mca(facts, "btl_tcp_if_exclude"))
        .cite(disabled);
    d.evidence("addresses", {{"host", facts.host.name}, {"addresses", describe_addresses(own)}});
    d.evidence("addresses", {{"host", join(peer->hosts)}, {"addresses", describe_addresses(peer->interfaces)}});
    if (has_ipv6 && ipv4_would_do) {
        d.headline("ipv6").fix("ipv4-only", {{"interface", common->name}}).mca("btl_tcp_disable_family", "6");
    } else if (common != nullptr) {
        fix_by_interface(d, facts, *common);
    } else {
        d.fix("connect").admin();
    }
    if (!speaks_ipv6(facts) && offers_family(facts, peer->interfaces, true)) {
        d.evidence("built-without").fix("rebuild").admin();
    }
}

} // namespace doctor::rules
