// A peer offered an address on a network that this host is not on, while they do share another.
#include "rules/rule.h"
#include "rules/tcp/connections.h"

namespace doctor::rules {

void address_unroutable(const Facts &facts, Diagnoses &out)
{
    const auto connection = failed_connection(facts);
    const Peer *peer = connection ? host_with_address(facts, connection->address) : nullptr;
    if (peer == nullptr) {
        return;
    }
    const Interface *near = find_in(facts.host.interfaces, [&](const Interface &own) {
        return in_subnet(connection->address, own.address, own.prefix);
    });
    const Interface *other = common_interface(facts, connection->address);
    if (other == nullptr || (near != nullptr && !near->bridge)) {
        return;
    }
    Diagnosis &d = out.add(Severity::error, "tcp").with({{"there", join(peer->hosts)}, {"here", facts.host.name}});
    cite_connection(d.blame(peer->hosts), *connection);
    d.evidence(near != nullptr ? "bridge" : "no-subnet", {{"bridge", near != nullptr ? near->name : ""}});
    fix_by_interface(d, facts, *other);
}

} // namespace doctor::rules
