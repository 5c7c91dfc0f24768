// A rank's OpenMP or BLAS threads have fewer CPUs than they would fill. Only threads that really run are counted.
#include "rules/placement/load.h"

namespace doctor::rules {

static void fix_by_fewer_threads(Diagnosis &d, const Placement &placement, int threads)
{
    // OpenBLAS, MKL and BLIS all follow OMP_NUM_THREADS, unless they have a setting of their own.
    Remedy &remedy = d.fix("fewer", {{"fitting", threads}}).set("OMP_NUM_THREADS", std::to_string(threads));
    for (const auto &setting : placement.thread_settings) {
        if (ends_with(setting.first, "_NUM_THREADS")) {
            remedy.set(setting.first, std::to_string(threads));
        }
    }
}

void threads_share_cpus(const Facts &facts, Diagnoses &out)
{
    const Placement &placement = facts.placement;
    const CpuLoad &load = placement.load;
    if (!waited_for_cpu(load) || load.busy_threads < 2 ||
        (placement.thread_library.empty() && placement.thread_settings.empty())) {
        return;
    }
    const int cpus = cpu_count(load.cpus);
    const int room = cpu_count(placement.allowed);
    // Whoever lets ranks share CPUs has not thereby asked to keep their threads from the other CPUs.
    const int ranks = placement.sharing_asked ? 1 : static_cast<int>(ranks_on_these_cpus(facts).size());
    const bool is_bound = cpus < room;
    if (ranks * load.demand < 1.3 * cpus || ranks > cpus || (placement.sharing_asked && !is_bound)) {
        return;
    }
    Diagnosis &d = warn_of_cpus(facts, out).with({{"threads", load.busy_threads}, {"count", ranks}});
    d.headline(ranks > 1 ? "crowded" : "alone").evidence("waited-for-cpu");
    if (!placement.thread_settings.empty()) {
        d.evidence("settings", {{"settings", describe_thread_settings(placement)}});
    } else {
        d.evidence("library", {{"library", placement.thread_library}});
    }
    if (is_bound) {
        d.evidence("allowed");
    }
    const std::string threads = std::to_string(load.busy_threads);
    if (room / load.busy_threads >= facts.job.local_size || facts.job.launcher == Launcher::srun) {
        fix_by_option(d, facts, "widen", "--map-by slot:PE=" + threads + " --bind-to core",
                      "--cpus-per-task=" + threads);
    }
    if (is_bound && room > cpus * facts.job.local_size && facts.job.launcher == Launcher::mpirun) {
        fix_by_option(d, facts, "unbind", "--bind-to none", "");
    }
    fix_by_fewer_threads(d, placement, std::max(cpus / ranks, 1));
}

} // namespace doctor::rules
