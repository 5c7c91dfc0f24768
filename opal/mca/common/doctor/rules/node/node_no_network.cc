// A host that is meant to work with others has no address by which they can reach it.
#include "rules/node/nodes.h"

namespace doctor::rules {

void node_no_network(const Facts &facts, Diagnoses &out)
{
    for (const Host &host : facts.hosts) {
        if (!host.examined || host.has_global_ipv6 || any_in(host.interfaces, leads_to_other_hosts)) {
            continue;
        }
        // A laptop or a container without a network has neither sign of a cluster's node.
        const bool is_listed = !host.listed_address.empty() && !host.network_cards.empty();
        const bool has_fabric = any_in(ports_of(host), [](const NodePort &port) { return port.is_for_mpi(); });
        Diagnosis *d = is_listed || has_fabric ? find_unfit(out, host, "no network") : nullptr;
        if (d == nullptr) {
            continue;
        }
        for (const Interface &interface : host.interfaces) {
            if (!interface.has_link) {
                d->evidence("no-link", {{"interface", interface.name}});
            }
        }
        d->evidence(is_listed ? "listed" : "fabric", {{"host", host.name}, {"address", host.listed_address}});
        d->fix("bring-up").admin();
    }
}

} // namespace doctor::rules
