// UCX drops a port whose chosen address (GID) is an empty entry of its table.
#include "rules/lost_port.h"

namespace doctor::rules {

void rdma_wrong_gid(const Facts &facts, Diagnoses &out)
{
    const LostPort lost = find_lost_port(facts);
    if (lost.obstacle != Obstacle::wrong_gid) {
        return;
    }
    Strings in_use;
    for (const int index : lost.port->gids) {
        in_use.push_back(std::to_string(index));
    }
    const Setting *index = find_setting(facts, "UCX_IB_GID_INDEX");
    Diagnosis &d = report_lost_port(lost, facts, out);
    d.cite(index).quote(said_by(find_candidate(facts, "pml", "ucx"), {"invalid gid["}));
    if (in_use.empty()) {
        d.headline("no-address").fix("address").admin();
        work_around(lost, facts, d);
    } else {
        d.evidence("in-use", {{"indexes", join(in_use)}}).fix("auto").set("UCX_IB_GID_INDEX", "auto");
    }
}

} // namespace doctor::rules
