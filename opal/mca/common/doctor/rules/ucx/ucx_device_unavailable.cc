// UCX_NET_DEVICES names a device that UCX does not have here.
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
    if (ucx == nullptr || setting == nullptr) {
        return;
    }
    const LogLine *line = ucx_misses(*ucx, "network device");
    if (line == nullptr) {
        return;
    }
    const bool fatal = started(ucx) ? ucx_lacks_path(facts) != PathLack::none : failure_lies_with(facts, *ucx);
    Diagnosis &d = out.add(fatal ? Severity::error : Severity::warning, label(*ucx));
    d.folds("ucx-no-path").headline(fatal ? "fatal" : "ignored").cite(setting).quote({ucx, line});
    const Strings cards = devices_on_offer(line->text, "(ib");
    if (contains(setting->value, "*")) {
        d.evidence("wildcard");
    } else if (any_in(cards,
                      [&](const std::string &card) { return has(split(setting->value, ","), before(card, ":")); })) {
        d.evidence("no-port");
    }
    d.fix(cards.empty() && spans_hosts(facts) ? "all-tcp" : "all").set("UCX_NET_DEVICES", "all");
}

} // namespace doctor::rules
