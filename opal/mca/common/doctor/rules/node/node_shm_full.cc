// A host's folder for shared memory has no room for even a small job.
#include "rules/node/nodes.h"

namespace doctor::rules {

void node_shm_full(const Facts &facts, Diagnoses &out)
{
    // One rank's segment under Open MPI 5.0, or those of four under 4.1.
    constexpr long long least_free = 16 << 20;
    for (const Host &host : facts.hosts) {
        const Folder &folder = host.shm_backing.path.empty() ? host.shm : host.shm_backing;
        const bool is_usable = folder.error.empty() && (folder.free < 0 || folder.free >= least_free);
        Diagnosis *d = is_usable ? nullptr : find_unfit(out, host, folder.path + " " + folder.error);
        if (d == nullptr) {
            continue;
        }
        d->with({{"folder", folder.path},
                 {"error", folder.error},
                 {"free", byte_size(folder.free)},
                 {"size", byte_size(folder.size)}});
        if (!folder.error.empty()) {
            d->headline("unwritable").fix("mount").admin();
            continue;
        }
        d->evidence("size").fix(folder.size < 2 * least_free ? "enlarge" : "clean").admin();
    }
}

} // namespace doctor::rules
