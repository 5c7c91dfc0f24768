// A bridge for containers or virtual machines has the same address on every host, so a connection to it
// stays on the host that it starts from.
#include "rules/rule.h"
#include "rules/tcp/connections.h"

namespace doctor::rules {

static bool is_in_use(const Facts &facts, const Interface &interface)
{
    if (const Candidate *ucx = winner(facts, "pml"); ucx != nullptr && ucx->name == "ucx") {
        return has(ucx->resources, "tcp/" + interface.name) && hosts_talk_over_tcp(facts);
    }
    return pml_is(facts, "ob1") && hosts_talk_over_tcp(facts) && tcp_may_use(facts, interface);
}

void address_repeats(const Facts &facts, Diagnoses &out)
{
    const Quote stray =
        said_late(facts, {"server accept cannot find guid", "dropped inbound connection",
                          "unexpected process identifier", "received unexpected", "Connection refused"});
    if (stray && !facts.host.examined && spans_hosts(facts)) {
        out.needs.host = out.needs.peers = true;
        return;
    }
    for (const Interface &own : facts.host.interfaces) {
        const Peer *twin = twin_of(facts, own);
        if (twin == nullptr || !is_in_use(facts, own)) {
            continue;
        }
        const auto connection = failed_connection(facts);
        const bool refused_elsewhere =
            stray && contains(stray.line->text, "refused") && !contains(stray.line->text, own.address);
        const bool struck = (stray && !refused_elsewhere) || (connection && connection->address == own.address);
        Diagnosis &d = out.add(struck ? Severity::error : Severity::note, "tcp")
                           .at_depth(Depth::root)
                           .headline(struck ? "struck" : "may");
        d.with({{"bad", own.name}, {"same", own.address}, {"here", facts.host.name}, {"there", join(twin->hosts)}})
            .evidence("twins")
            .quote(stray);
        if (const Interface *interface = common_interface(facts)) {
            fix_by_interface(d, facts, *interface);
        } else {
            d.fix("exclude-it").mca("btl_tcp_if_exclude", "lo," + own.name);
        }
    }
}

} // namespace doctor::rules
