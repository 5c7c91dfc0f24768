// The kernel lists a card, but this process cannot open the file through which verbs reaches it.
#include "rules/lost_port.h"

namespace doctor::rules {

void rdma_no_access(const Facts &facts, Diagnoses &out)
{
    const LostPort lost = find_lost_port(facts);
    if (lost.obstacle != Obstacle::no_access) {
        return;
    }
    const RdmaDevice &device = *lost.device;
    Diagnosis &d = report_lost_port(lost, facts, out).with({{"node", device.node}, {"error", device.node_error}});
    if (device.node.empty()) {
        d.headline("no-uverbs").evidence("no-uverbs").fix("module").admin().command("modprobe ib_uverbs");
    } else if (contains(device.node_error, "No such file")) {
        d.headline("absent").evidence("node").fix("container");
    } else {
        d.evidence("node").fix("mode").admin().command("chmod 666 " + shell_word(device.node));
    }
    work_around(lost, facts, d);
}

} // namespace doctor::rules
