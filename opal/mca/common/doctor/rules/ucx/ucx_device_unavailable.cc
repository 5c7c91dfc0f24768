// UCX_NET_DEVICES names a device that UCX does not have here.
#include "facts/ucx_devices.h"
#include "rules/rule.h"

namespace doctor::rules {

// From "...please use one or more of: 'eth0'(tcp), 'mlx5_0:1'(ib)".
static Strings devices_on_offer(const std::string &line, const char *kind)
{
    Strings devices;
    for (const std::string &entry : split(between(line, "one or more of: ", ""), " ")) {
        if (contains(entry, kind) && between(entry, "'", "'") != "lo") {
            devices.push_back(between(entry, "'", "'"));
        }
    }
    return devices;
}

void ucx_device_unavailable(const Facts &facts, Diagnoses &out)
{
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const Setting *setting = find_setting(facts, "UCX_NET_DEVICES");
    const LogLine *line = ucx != nullptr ? ucx_misses(*ucx, "network device") : nullptr;
    if (line == nullptr) {
        return;
    }
    // The card may be there and out of order, and the setting may stand in a file of UCX's.
    out.needs.host = out.needs.host || !facts.host.examined;
    out.needs.files = out.needs.files || setting == nullptr;
    if (setting == nullptr) {
        return;
    }
    const bool fatal = started(ucx) ? ucx_lacks_path(facts) != PathLack::none : failure_lies_with(facts, *ucx);
    const bool lost_fabric = hosts_talk_over_tcp(facts) && any_in(names_missed(*line), [&](const std::string &name) {
                                 return entry_names_rdma(facts, name);
                             });
    Diagnosis &d =
        out.add(fatal ? Severity::error : (lost_fabric ? Severity::warning : cost_of_no_effect(facts, *setting, out)),
                label(*ucx));
    d.headline(fatal ? "fatal" : "ignored").cite(setting).quote({ucx, line});
    const Strings cards = devices_on_offer(line->text, "(ib");
    if (contains_any(join(names_missed(*line)), {"*", "["})) {
        d.evidence("wildcard");
    } else if (any_in(cards, [&](const std::string &card) { return has(names_missed(*line), before(card, ":")); })) {
        d.evidence("no-port");
    }
    d.fix(cards.empty() && spans_hosts(facts) ? "all-tcp" : "all").set("UCX_NET_DEVICES", "all");
}

} // namespace doctor::rules
