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
            if (port.link_layer == "Ethernet" && has(used, port_name(device, port))) {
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

static bool awaits_examination(const Facts &facts)
{
    return !facts.host.examined &&
           !any_in(facts.not_checked, [](const std::string &what) { return contains(what, "devices"); });
}

void roce_shared_subnet(const Facts &facts, Diagnoses &out)
{
    if (!spans_hosts(facts) || !pml_is(facts, "ucx")) {
        return;
    }
    // UCX 1.13.1, uct/ib/base/ib_device.c and uct/ib/mlx5/ib_mlx5_log.c. A peer that died gives the second too.
    const Quote unresolved = said_anywhere(facts, {"ibv_create_ah("});
    const Quote said = unresolved ? unresolved : said_anywhere(facts, {"retry count exceeded"});
    if (!said) {
        return;
    }
    const Strings used = ucx_network_devices(*winner(facts, "pml"), true);
    if (awaits_examination(facts) && facts.phase == Phase::running && used.size() > 1) {
        // Not printed: it has the host examined, and the rules then run again.
        out.add(Severity::warning, "pml ucx").with({{"ports", join_some(used, 4)}});
        return;
    }
    Strings ports;
    const auto interfaces = roce_interfaces(facts, used, ports);
    for (const Interface &first : interfaces) {
        const Interface *second = find_in(interfaces, [&](const Interface &other) {
            return other.name != first.name && in_subnet(other.address, first.address, first.prefix);
        });
        if (second == nullptr) {
            continue;
        }
        Diagnosis &d = out.add(unresolved ? Severity::error : Severity::warning, "pml ucx").at_depth(Depth::root);
        d.folds("ucx-no-path").with({{"ports", join_some(ports, 4)}}).quote(said);
        for (const Interface *i : {&first, second}) {
            d.evidence("address", {{"interface", i->name}, {"address", i->address}, {"prefix", i->prefix}});
        }
        d.fix("one-port").set("UCX_NET_DEVICES", ports[0]);
        d.fix("subnets").admin();
        return;
    }
}

} // namespace doctor::rules
