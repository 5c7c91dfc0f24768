// A host has lost a card, a port, speed or room that the baseline had.
#include "facts/links.h"
#include "rules/node/nodes.h"

namespace doctor::rules {
namespace {

// Pairs each good item with the one of its name, or else with one of its kind that is left over: like nodes may name
// their cards differently, or be cabled on another port. `compare` gets null for an item that is lost.
template <class Item, class Name, class Kind, class Compare>
void pair_up(const std::vector<Item> &good, std::vector<Item> now, Name name, Kind kind, Compare compare)
{
    const auto take = [&](const Item &earlier, auto key) {
        const auto same =
            std::find_if(now.begin(), now.end(), [&](const Item &one) { return key(one) == key(earlier); });
        if (same == now.end()) {
            return false;
        }
        compare(earlier, &*same);
        now.erase(same);
        return true;
    };
    std::vector<Item> unmatched;
    std::copy_if(good.begin(), good.end(), std::back_inserter(unmatched),
                 [&](const Item &earlier) { return !take(earlier, name); });
    for (const Item &earlier : unmatched) {
        if (!take(earlier, kind)) {
            compare(earlier, nullptr);
        }
    }
}

class Comparison {
public:
    Comparison(const Host &good, const Host &host, const std::string &file, Diagnoses &out)
        : good_(good), host_(host), file_(file), out_(out)
    {
    }

    void ports()
    {
        pair_up(
            active_ports(good_), active_ports(host_), [](const NodePort &port) { return port.name(); },
            [](const NodePort &port) { return port.port->link_layer; },
            [&](const NodePort &earlier, const NodePort *now) {
                now == nullptr ? lose(earlier) : port(earlier, *now);
            });
    }

    void interfaces()
    {
        pair_up(
            lasting_interfaces(good_), lasting_interfaces(host_), [](const Interface &one) { return one.name; },
            [](const Interface &one) { return starts_with(one.name, "ib"); },
            [&](const Interface &earlier, const Interface *now) {
                if (now == nullptr) {
                    loss("interface", earlier.name, "", "", "cable");
                    return;
                }
                if (is_lower(now->mtu, earlier.mtu)) {
                    loss("mtu", now->name, std::to_string(now->mtu), std::to_string(earlier.mtu), "restore");
                }
                rate(now->name, now->megabits_per_second, earlier.megabits_per_second);
            });
    }

    void limits()
    {
        const auto is_tighter = [&](Limit Host::*limit) {
            return (host_.*limit).soft >= 0 && ((good_.*limit).soft < 0 || (host_.*limit).soft < (good_.*limit).soft);
        };
        if (is_tighter(&Host::memlock)) {
            loss("memlock", "", byte_size(host_.memlock.soft), byte_size(good_.memlock.soft), "limit");
        }
        if (is_tighter(&Host::address_space)) {
            loss("address-space", "", byte_size(host_.address_space.soft), byte_size(good_.address_space.soft),
                 "limit");
        }
        if (const long long before = good_.descriptors.soft; is_tighter(&Host::descriptors)) {
            loss("descriptors", "", std::to_string(host_.descriptors.soft),
                 before < 0 ? "unlimited" : std::to_string(before), "limit");
        }
        // Its size follows the host's memory, in which sound nodes differ.
        if (is_lower(host_.shm.size, good_.shm.size / 4)) {
            loss("shm", "", byte_size(host_.shm.size), byte_size(good_.shm.size), "restore");
        }
    }

private:
    // Zero is a figure that was not read.
    static bool is_lower(long long now, long long earlier) { return now > 0 && now < earlier; }

    static std::vector<NodePort> active_ports(const Host &host)
    {
        std::vector<NodePort> ports = ports_of(host);
        ports.erase(std::remove_if(ports.begin(), ports.end(), [](const NodePort &port) { return !port.is_active(); }),
                    ports.end());
        return ports;
    }

    static std::vector<Interface> lasting_interfaces(const Host &host)
    {
        std::vector<Interface> lasting;
        for (const Interface &one : host.interfaces) {
            const bool is_alias = contains(one.name, ":") ||
                                  any_in(lasting, [&](const Interface &other) { return other.name == one.name; });
            if (leads_to_other_hosts(one) && !is_alias && !starts_with_any(one.name, {"tun", "tap", "wg"})) {
                lasting.push_back(one);
            }
        }
        return lasting;
    }

    void lose(const NodePort &earlier)
    {
        const std::vector<NodePort> ports = ports_of(host_);
        const NodePort *now = find_in(ports, [&](const NodePort &port) { return port.name() == earlier.name(); });
        if (now != nullptr) {
            loss("port", now->name(), lower(now->port->state), "", "cable", error_counts(*now->port));
        } else {
            loss("card", earlier.name(), "", "", "driver");
        }
    }

    void port(const NodePort &earlier, const NodePort &now)
    {
        const RdmaPort &is = *now.port;
        const RdmaPort &was = *earlier.port;
        if (is_lower(is.lanes, was.lanes)) {
            loss("width", now.name(), std::to_string(is.lanes) + "X, " + rate_text(is.megabits_per_second),
                 std::to_string(was.lanes) + "X, " + rate_text(was.megabits_per_second), "cable", error_counts(is));
        } else {
            rate(now.name(), is.megabits_per_second, was.megabits_per_second, error_counts(is));
        }
    }

    void rate(const std::string &name, int now, int earlier, const std::string &errors = "")
    {
        if (is_lower(now, earlier)) {
            loss("rate", name, rate_text(now), rate_text(earlier), "cable", errors);
        }
    }

    void loss(const std::string &kind, const std::string &name, const std::string &now, const std::string &before,
              const char *fix, const std::string &errors = "")
    {
        Diagnosis *d = find_unfit(out_, host_, join({"baseline", kind, name, now}, " "));
        if (d == nullptr) {
            return;
        }
        d->headline(kind).with({{"name", name}, {"now", now}, {"before", before}});
        d->evidence("baseline", {{"file", file_}, {"host", good_.name}});
        if (!errors.empty()) {
            d->evidence("errors", {{"counts", errors}});
        }
        d->fix(fix).admin();
        d->fix("renew");
    }

    const Host &good_;
    const Host &host_;
    const std::string &file_;
    Diagnoses &out_;
};

} // namespace

void node_below_baseline(const Facts &facts, Diagnoses &out)
{
    for (const Host &host : facts.hosts) {
        const Host *good = baseline_for(facts.baseline, host.name);
        if (good != nullptr && good->examined && host.examined) {
            Comparison comparison(*good, host, facts.baseline.file, out);
            comparison.ports();
            comparison.interfaces();
            comparison.limits();
        }
    }
}

} // namespace doctor::rules
