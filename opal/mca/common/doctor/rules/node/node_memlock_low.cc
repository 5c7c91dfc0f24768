// A host has a working RDMA network, and a limit on locked memory under which no queue can be made on it.
#include "rules/node/nodes.h"

namespace doctor::rules {

void node_memlock_low(const Facts &facts, Diagnoses &out)
{
    // Small jobs do run under the kernel's default of 8 MiB, of which memlock-too-low makes a note.
    constexpr long long least_limit = 1 << 20;
    for (const Host &host : facts.hosts) {
        const Limit &limit = host.memlock;
        if (limit.soft < 0 || limit.soft >= least_limit || !has_active_fabric(host)) {
            continue;
        }
        if (Diagnosis *d = find_unfit(out, host, "locked memory " + byte_size(limit.soft))) {
            d->with({{"soft", byte_size(limit.soft)}, {"hard", byte_size(limit.hard)}});
            d->evidence("limits").fix("raise").admin();
        }
    }
}

} // namespace doctor::rules
