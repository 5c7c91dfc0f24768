// With two interfaces in one subnet, Linux by default answers ARP for either address on both, and routes both
// through one. RoCE packets then reach the wrong port, which drops them.
#include "rules/hardware.h"

namespace doctor::rules {

// The interfaces of the RoCE ports that UCX uses.
static std::vector<Interface> roce_interfaces(const Facts &facts, const Strings &used, Strings &ports)
{
    Strings names;
    for (const RdmaDevice &device : facts.host.rdma) {
        for (const RdmaPort &port : device.ports) {
            if (network_of(device, port) == Network::roce && !port.arp_kept_apart &&
                has(used, port_name(device, port))) {
                ports.push_back(port_name(device, port));
                names.push_back(port.netdev);
            }
        }
    }
    std::vector<Interface> interfaces;
    std::copy_if(facts.host.interfaces.begin(), facts.host.interfaces.end(), std::back_inserter(interfaces),
                 [&](const Interface &i) { return ports.size() > 1 && has(names, i.name); });
    return interfaces;
}

void roce_shared_subnet(const Facts &facts, Diagnoses &out)
{
    if (!spans_hosts(facts) || !pml_is(facts, "ucx")) {
        return;
    }
    // UCX 1.18, uct/ib/base/ib_device.c. A peer that died gives the second too, in mlx5's words or in those of verbs.
    const Quote unresolved = said_anywhere(facts, {"ibv_create_ah("});
    const Quote said =
        unresolved ? unresolved : said_anywhere(facts, {"retry count exceeded", "retry counter exceeded"});
    if (!said) {
        return;
    }
    const Strings used = ucx_network_devices(*winner(facts, "pml"), true);
    out.needs.host = out.needs.host || (!facts.host.examined && used.size() > 1);
    const std::string sought = between(said.line->text, "dgid=::ffff:", " ");
    Strings ports;
    const auto interfaces = roce_interfaces(facts, used, ports);
    for (const Interface &first : interfaces) {
        const Interface *second = find_in(interfaces, [&](const Interface &other) {
            return other.name != first.name && !is_ipv6(first.address) &&
                   in_subnet(other.address, first.address, first.prefix);
        });
        if (second == nullptr) {
            continue;
        }
        const bool is_tied =
            unresolved && contains(said.line->text, "timed out") && in_subnet(sought, first.address, first.prefix);
        if (unresolved && !is_tied) {
            continue;
        }
        Diagnosis &d = out.add(is_tied ? Severity::error : Severity::note, "pml ucx").at_depth(Depth::root);
        d.with({{"ports", join_some(ports, 4)}}).quote(said);
        for (const Interface *i : {&first, second}) {
            d.evidence("address", {{"interface", i->name}, {"address", i->address}, {"prefix", i->prefix}});
        }
        d.fix("one-port").set("UCX_NET_DEVICES", ports[0]);
        d.fix("subnets").admin();
        return;
    }
}

} // namespace doctor::rules
