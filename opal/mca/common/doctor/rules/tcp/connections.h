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

// Open MPI registers its variables for IPv6 only if it was built with that.
inline bool speaks_ipv6(const Facts &facts)
{
    return pml_is(facts, "ucx") || facts.variables.count("btl_tcp_port_min_v6") > 0;
}

// Whether btl tcp's settings let it use an address.
inline bool tcp_may_use(const Facts &facts, const Interface &interface)
{
    const auto listed = [&](const std::string &list) {
        return any_in(split(list, ","), [&](const std::string &entry) {
            // A subnet stands for the interface that is on it, with all of its addresses.
            const auto prefix = static_cast<int>(to_number(between(entry, "/", "")).value_or(-1));
            return entry == interface.name || any_in(facts.host.interfaces, [&](const Interface &same) {
                       return same.name == interface.name && !is_ipv6(entry) &&
                              in_subnet(same.address, before(entry, "/"), prefix);
                   });
        });
    };
    const bool is_6 = is_ipv6(interface.address);
    const std::string include = variable_value(facts, "btl_tcp_if_include");
    return (!is_6 || speaks_ipv6(facts)) && variable_value(facts, "btl_tcp_disable_family") != (is_6 ? "6" : "4") &&
           (include.empty() ? !listed(variable_value(facts, "btl_tcp_if_exclude")) : listed(include));
}

// "eth0 10.0.0.1/24, eth0 fd00::1/64"
inline std::string describe_addresses(const std::vector<Interface> &interfaces, bool with_loopback = false)
{
    Strings all;
    for (const Interface &interface : interfaces) {
        if (with_loopback || !is_loopback(interface)) {
            all.push_back(interface.name + " " + interface.address + "/" + std::to_string(interface.prefix));
        }
    }
    return join_some(all, 6);
}

// Another host that has this very address.
inline const Peer *twin_of(const Facts &facts, const Interface &own)
{
    return find_in(facts.peers, [&](const Peer &peer) {
        return !peer.local && !is_loopback(own) &&
               any_in(peer.interfaces, [&](const Interface &theirs) { return theirs.address == own.address; });
    });
}

// An interface on a subnet that the other hosts share, with an address of its own. IPv4 comes first.
// Null if there is none.
inline const Interface *common_interface(const Facts &facts, const std::string &not_towards = "")
{
    const Interface *best = nullptr;
    for (const Interface &own : facts.host.interfaces) {
        const bool unshared = any_in(other_hosts(facts), [&](const Peer *peer) {
            return !any_in(peer->interfaces,
                           [&](const Interface &theirs) { return in_subnet(theirs.address, own.address, own.prefix); });
        });
        const bool usable = !is_loopback(own) && !unshared && twin_of(facts, own) == nullptr &&
                            !in_subnet(not_towards, own.address, own.prefix) &&
                            (!is_ipv6(own.address) || speaks_ipv6(facts));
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
    // Open MPI takes no IPv6 subnets.
    return named_otherwise && !is_ipv6(own.address) ? own.address + "/" + std::to_string(own.prefix) : own.name;
}

inline void fix_by_interface(Diagnosis &d, const Facts &facts, const Interface &interface,
                             const char *text = "use-interface")
{
    Remedy &remedy = d.fix(text, {{"interface", interface.name}, {"address", interface.address}});
    // Left to choose between an interface's two families, hosts may take the one that does not work.
    const bool is_6 = is_ipv6(interface.address);
    const auto has_other_family = [&](const std::vector<Interface> &all) {
        return any_in(all, [&](const Interface &one) { return !is_loopback(one) && is_ipv6(one.address) != is_6; });
    };
    const bool has_choice = speaks_ipv6(facts) &&
                            (has_other_family(facts.host.interfaces) ||
                             any_in(facts.peers, [&](const Peer &peer) { return has_other_family(peer.interfaces); }));
    if (pml_is(facts, "ucx")) {
        remedy.set("UCX_NET_DEVICES", interface.name);
        if (is_6 && has_choice) {
            remedy.set("UCX_TCP_AF_PRIO", "inet6");
        }
        return;
    }
    remedy.mca("btl_tcp_if_include", interface_selector(facts, interface));
    if (has_choice || find_mca(facts, "btl_tcp_disable_family") != nullptr) {
        remedy.mca("btl_tcp_disable_family", is_6 ? "4" : "6");
    }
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

// Open MPI writes "ADDRESS on port N" or "ADDRESS:N", and the doctor puts an IPv6 address in brackets.
inline std::optional<FailedConnection> connection_named_in(const LogLine &line)
{
    const auto is_address = [](const std::string &text) { return in_subnet(text, text, 0); };
    const std::string port_apart = before(between(line.text, " on port ", ""), ":");
    for (const std::string &word : split(line.text, " =,()<>;")) {
        const size_t colon = port_apart.empty() ? word.rfind(':') : std::string::npos;
        const std::string address(trim(word.substr(0, colon), "[]"));
        if (is_address(address)) {
            return FailedConnection{
                address, colon != std::string::npos ? word.substr(colon + 1) : port_apart, {nullptr, &line}, 0};
        }
    }
    return std::nullopt;
}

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
        if (auto connection = connection_named_in(line)) {
            return connection;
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
                return !is_loopback(theirs) && in_subnet(address, theirs.address, exactly ? 128 : theirs.prefix);
            });
        });
    };
    // In a large job only a few hosts are read, and the others lie on their subnets.
    const bool all_read = facts.job.size <= facts.job.local_size * static_cast<int>(other_hosts(facts).size() + 1);
    // A host can have more IPv6 addresses than it tells of.
    return has_it(true) != nullptr || (all_read && !is_ipv6(address)) ? has_it(true) : has_it(false);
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
