// UCX_TLS names a transport that UCX does not have here.
#include "rules/rule.h"

namespace doctor::rules {

void ucx_transport_unavailable(const Facts &facts, Diagnoses &out)
{
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const Setting *setting = find_setting(facts, "UCX_TLS");
    const LogLine *line = ucx != nullptr ? ucx_misses(*ucx, "transport") : nullptr;
    // The setting may stand in a file of UCX's.
    out.needs.files = out.needs.files || (line != nullptr && setting == nullptr);
    if (line == nullptr || setting == nullptr) {
        return;
    }
    const Strings available = split(between(line->text, "one or more of: ", ""), ", ");
    const Strings absent = names_missed(*line);
    const bool lost_path = started(ucx) && ucx_lacks_path(facts) != PathLack::none;
    const bool fatal = lost_path || (dropped_out(ucx) && failure_lies_with(facts, *ucx));
    const auto misses = [&](Medium medium) {
        return any_in(absent, [&](const std::string &name) { return medium_of(Layer::ucx, name) == medium; });
    };
    // A list is often written for all hosts alike, and names GPU transports or more kinds of RDMA than a card has.
    const bool loses_fabric = misses(Medium::fabric) && spans_hosts(facts) && !uses_fabric(facts);
    const bool is_slower = (loses_fabric && hosts_talk_over_tcp(facts)) ||
                           (misses(Medium::shared_memory) && local_ranks_talk_slowly(facts));
    const bool only_assists = !misses(Medium::unknown) && !misses(Medium::fabric) && !misses(Medium::shared_memory);
    const Severity harmless = only_assists ? Severity::note : cost_of_no_effect(facts, *setting, out);
    Diagnosis &d = out.add(fatal ? Severity::error : (is_slower ? Severity::warning : harmless), label(*ucx));
    d.headline(fatal ? "fatal" : "ignored").cite(setting).quote({ucx, line});
    for (const RdmaDevice &device : facts.host.rdma) {
        if (misses(Medium::fabric) && !device.ports.empty() && !ucx_can_drive(network_of(device, device.ports[0]))) {
            d.evidence("iwarp", {{"ports", device.name}});
        }
    }

    NameList mended;
    for (const std::string &name : NameList::parse(setting->value).names) {
        const std::string better = has(absent, name) ? nearest_name(name, available) : name;
        // "rc" is one keystroke from nothing that means the same.
        if (!better.empty() && (better == name || name.size() > 2 || lower(name) == better)) {
            add_unique(mended.names, better);
        }
    }
    const bool is_enough = !fatal && !dropped_out(ucx) && !mended.names.empty();
    d.fix(loses_fabric ? "without-fabric" : "what-exists").set("UCX_TLS", is_enough ? mended.text() : "all");
}

} // namespace doctor::rules
