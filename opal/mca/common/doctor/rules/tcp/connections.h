// What the rules about TCP between hosts share.
#pragma once

#include "rules/rule.h"

namespace doctor::rules {

inline bool is_loopback(const Interface &interface)
{
    return starts_with(interface.address, "127.");
}

inline std::vector<const Peer *> other_hosts(const Facts &facts)
{
    std::vector<const Peer *> hosts;
    for (const Peer &peer : facts.peers) {
        if (!peer.local) {
            hosts.push_back(&peer);
        }
    }
    return hosts;
}

// Another host that has this very address.
inline const Peer *twin_of(const Facts &facts, const Interface &own)
{
    return find_in(facts.peers, [&](const Peer &peer) {
        return !peer.local && !is_loopback(own) &&
               any_in(peer.interfaces, [&](const Interface &theirs) { return theirs.address == own.address; });
    });
}

// An interface on a subnet that the other hosts share, with an address of its own. Null if there is none.
inline const Interface *common_interface(const Facts &facts, const std::string &not_towards = "")
{
    const Interface *best = nullptr;
    for (const Interface &own : facts.host.interfaces) {
        const bool unshared = any_in(other_hosts(facts), [&](const Peer *peer) {
            return !any_in(peer->interfaces,
                           [&](const Interface &theirs) { return in_subnet(theirs.address, own.address, own.prefix); });
        });
        const bool usable = !is_loopback(own) && !unshared && twin_of(facts, own) == nullptr &&
                            !in_subnet(not_towards, own.address, own.prefix);
        best = usable && (best == nullptr || (best->bridge && !own.bridge)) ? &own : best;
    }
    return best;
}

// By name where every host uses the same one, and otherwise by subnet.
inline std::string interface_selector(const Facts &facts, const Interface &own)
{
    const bool named_otherwise = any_in(other_hosts(facts), [&](const Peer *peer) {
        return any_in(peer->interfaces, [&](const Interface &theirs) {
            return in_subnet(theirs.address, own.address, own.prefix) && theirs.name != own.name;
        });
    });
    return named_otherwise ? own.address + "/" + std::to_string(own.prefix) : own.name;
}

inline void fix_by_interface(Diagnosis &d, const Facts &facts, const Interface &interface,
                             const char *text = "use-interface")
{
    Remedy &remedy = d.fix(text, {{"interface", interface.name}, {"address", interface.address}});
    if (pml_is(facts, "ucx")) {
        remedy.set("UCX_NET_DEVICES", interface.name);
        return;
    }
    remedy.mca("btl_tcp_if_include", interface_selector(facts, interface));
    const Setting *exclude = find_mca(facts, "btl_tcp_if_exclude");
    if (exclude != nullptr && exclude->file.empty()) {
        remedy.unset(exclude->name);
    }
}

// A connection of the MPI stack to another host that was refused or never answered.
struct FailedConnection {
    std::string address;
    std::string port;
    Quote said; // nothing, if the timer found it
    int seconds = 0;
};

inline std::optional<FailedConnection> failed_connection(const Facts &facts)
{
    if (facts.failure.step == Step::run && !facts.host.unanswered.empty()) {
        const Connection &first = facts.host.unanswered[0];
        return FailedConnection{first.address, std::to_string(first.port), {}, first.seconds};
    }
    // "Connection refused" is left out: it is also what a peer that has died leaves behind. So is 4.1's own account,
    // which names a stale errno; the kernel's answer is logged beside it.
    for (const LogLine &line : facts.late_log) {
        if (!contains(line.text, "connect") || contains_any(line.text, {"refused", "reset by"}) ||
            !contains_any(line.text, {"No route to host", "unreachable", "timed out", "Permission denied"})) {
            continue;
        }
        for (const std::string &word : split(line.text, " =,()[]<>;")) {
            if (split(word, ".").size() == 4 && in_subnet(before(word, ":"), "0.0.0.0", 0)) {
                return FailedConnection{before(word, ":"), between(word, ":", ""), {nullptr, &line}, 0};
            }
        }
    }
    return std::nullopt;
}

// The application has connections of its own, so only one to a host of the job counts.
inline const Peer *host_with_address(const Facts &facts, const std::string &address)
{
    const auto has_it = [&](bool exactly) {
        return find_in(facts.peers, [&](const Peer &peer) {
            return !peer.local && any_in(peer.interfaces, [&](const Interface &theirs) {
                return !is_loopback(theirs) && in_subnet(address, theirs.address, exactly ? 32 : theirs.prefix);
            });
        });
    };
    // In a large job only a few hosts are read, and the others lie on their subnets.
    const bool all_read = facts.job.size <= facts.job.local_size * static_cast<int>(other_hosts(facts).size() + 1);
    return has_it(true) != nullptr || all_read ? has_it(true) : has_it(false);
}

inline void cite_connection(Diagnosis &d, const FailedConnection &connection)
{
    d.with({{"to", connection.address}, {"port", connection.port}, {"seconds", connection.seconds}});
    if (connection.said) {
        d.quote(connection.said);
    } else {
        d.evidence("unanswered");
    }
}

} // namespace doctor::rules
