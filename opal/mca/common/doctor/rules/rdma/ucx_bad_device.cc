// UCX opens every device that it found, and gives up the whole worker if one fails
// (UCX 1.13.1, ucp_worker_add_resource_ifaces in ucp/core/ucp_worker.c).
#include "rules/hardware.h"

namespace doctor::rules {

static bool line_names_device(const LogLine &line, const std::string &device)
{
    return line.source == "UCX" && line.level >= Level::error &&
           has(split(line.text, " ()[]=/,:'"), before(device, ":"));
}

void ucx_bad_device(const Facts &facts, Diagnoses &out)
{
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const Quote gave_up = said_by(ucx, {"Failed to create UCP worker"});
    if (!gave_up) {
        return;
    }
    const Strings rdma = ucx_network_devices(*ucx, true);
    Strings bad;
    Strings good;
    Quote said;
    for (const std::string &device : ucx_network_devices(*ucx, false)) {
        const LogLine *line = find_in(ucx->log, [&](const LogLine &l) { return line_names_device(l, device); });
        said = line != nullptr && !said ? Quote{ucx, line} : said;
        (line != nullptr ? bad : good).push_back(device);
    }
    // A shortage strikes whichever device comes first.
    if (bad.empty() || good.empty() || says_out_of_resources(said.line->text) ||
        contains(said.line->text, "Too many open files")) {
        return;
    }
    Diagnosis &d = out.add(cost_of_losing(facts, *ucx), label(*ucx)).at_depth(Depth::root);
    d.with({{"devices", join(bad)}}).quote(said).quote(gave_up);
    const bool keeps_rdma = any_in(good, [&](const std::string &device) { return has(rdma, device); });
    d.fix(keeps_rdma || rdma.empty() ? "others" : "others-tcp").set("UCX_NET_DEVICES", join(good, ","));
}

} // namespace doctor::rules
