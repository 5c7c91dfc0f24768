// A connection to a host of the job gets no answer, or is rejected, on a network that both are on.
#include "rules/rule.h"
#include "rules/tcp/connections.h"

namespace doctor::rules {

void connection_blocked(const Facts &facts, Diagnoses &out)
{
    const auto connection = failed_connection(facts);
    if (connection && !facts.host.examined) {
        out.needs.host = out.needs.peers = true;
        return;
    }
    const Peer *peer = connection ? host_with_address(facts, connection->address) : nullptr;
    if (peer == nullptr) {
        return;
    }
    const bool is_exact =
        any_in(peer->interfaces, [&](const Interface &theirs) { return theirs.address == connection->address; });
    Diagnosis &d = out.add(Severity::error, "tcp").at_depth(Depth::symptom);
    d.with({{"there", is_exact ? join(peer->hosts) : "another host of the job"}, {"here", facts.host.name}});
    d.blame(is_exact ? peer->hosts : Strings{});
    cite_connection(d, *connection);
    const std::string family = is_ipv6(connection->address) ? "v6" : "v4";
    d.evidence("not-busy").fix("open", {{"family", family}}).admin();
    if (family == "v6") {
        d.evidence("ipv6");
    }
    if (const Interface *other = common_interface(facts, connection->address)) {
        fix_by_interface(d, facts, *other);
    }
    // Linux's default range for ports that nobody chose, which mpirun's own connections use.
    constexpr int ephemeral = 32768;
    if (pml_is(facts, "ob1") && to_number(connection->port).value_or(ephemeral) < ephemeral &&
        facts.job.launcher == Launcher::mpirun) {
        d.fix("high-ports")
            .mca("btl_tcp_port_min_" + family, std::to_string(ephemeral))
            .mca("btl_tcp_port_range_" + family, "28000");
    }
}

} // namespace doctor::rules
