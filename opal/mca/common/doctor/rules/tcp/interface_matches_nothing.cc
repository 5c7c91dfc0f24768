// btl_tcp_if_include names an interface or subnet that this host does not have, or the exclude list leaves none.
#include "rules/rule.h"
#include "rules/tcp/connections.h"

namespace doctor::rules {

void interface_matches_nothing(const Facts &facts, Diagnoses &out)
{
    const Candidate *tcp = find_candidate(facts, "btl", "tcp");
    const Setting *include = find_mca(facts, "btl_tcp_if_include");
    const Setting *setting =
        include != nullptr && !include->value.empty() ? include : find_mca(facts, "btl_tcp_if_exclude");
    if (tcp == nullptr || setting == nullptr || (!pml_is(facts, "ob1") && !no_pml_left(facts))) {
        return;
    }
    const Quote said = said_by(tcp, {"invalid if_inexclude"});
    if (!said && (tcp->fate != Fate::declined || !spans_hosts(facts) || gravest(tcp->log) != nullptr)) {
        return;
    }
    const bool no_network =
        tcp->fate == Fate::declined && spans_hosts(facts) && route_of(facts).between.medium == Medium::none;
    const bool fatal = no_network || failure_lies_with(facts, *tcp);
    // Open MPI's own complaint deserves its explanation, also where nothing is lost.
    Diagnosis &d = out.add(fatal ? Severity::error : (said ? Severity::warning : Severity::note), label(*tcp))
                       .headline(fatal && spans_hosts(facts) ? "fatal" : "ignored");
    d.with({{"name", short_name(setting->name)},
            {"host", facts.host.name},
            {"present", describe_addresses(facts.host.interfaces, true)}})
        .cite(setting)
        .evidence("present");
    if (contains_any(setting->value, {"*", "?"})) {
        d.evidence("wildcard");
    }
    // An alias such as "eth0:1" has one colon.
    if (any_in(split(setting->value, ","),
               [](const std::string &entry) { return entry.find(':') != entry.rfind(':'); })) {
        d.headline("ipv6");
    }
    // Left to choose, Open MPI passes over the loopback.
    const Interface *loopback = fatal && !spans_hosts(facts) ? find_in(facts.host.interfaces, is_loopback) : nullptr;
    if (const Interface *interface = common_interface(facts)) {
        fix_by_interface(d, facts, *interface);
    } else if (loopback != nullptr) {
        fix_by_interface(d, facts, *loopback, "use-loopback");
    } else {
        d.fix("drop").set(setting->name, "");
    }
}

} // namespace doctor::rules
