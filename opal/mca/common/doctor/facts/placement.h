// Where a rank may run, and what it got of its CPUs. A set of CPUs is written as the kernel does, "0-3,8", and is
// empty if it could not be read.
#pragma once

#include "support/text.h"

#include <map>

namespace doctor {

struct RankCpus {
    int rank = 0;
    std::string cpus;
};

// Another process that wanted some of this rank's CPUs for most of a measurement.
struct CpuRival {
    int pid = 0;
    std::string program;
    std::string cpus;
    int rank = -1;             // if it is a rank of this job on this host
    bool of_other_job = false; // it is a rank of another MPI job
};

// Measured only in a rank that has been kept from its CPUs for a while.
struct CpuLoad {
    double seconds = 0; // 0: nothing was measured
    // Shares of that time, for the process's first thread.
    double ran = 0;
    double waited = 0;
    int busy_threads = 0;
    double demand = 0; // the CPUs that those threads would have filled
    std::string cpus;  // that they are bound to, taken together
    std::vector<CpuRival> rivals;
    std::string spare_cpus; // allowed, and either idle or open to no busy process that can be seen
    double throttled = -1;  // the share of the quota's periods in which it ran out; negative if unknown
};

struct Placement {
    std::string cpus;            // of the process's first thread
    std::vector<RankCpus> ranks; // likewise, for each rank of this host that can be seen
    std::string allowed;         // by the cgroup's cpuset; all that are online if there is none
    double quota = 0;            // in CPUs; 0 if there is none
    std::string quota_file;
    std::map<std::string, std::string> thread_settings; // OMP_NUM_THREADS and its kin
    std::string thread_library;                         // a loaded OpenMP or BLAS library
    bool sharing_asked = false;                         // the launcher was told that ranks may share CPUs
    bool yields = false;                                // a rank that waits gives up its CPU
    CpuLoad load;
};

// Sorted. Empty if the text is no set of CPUs.
std::vector<int> cpu_numbers(std::string_view cpus);
std::string cpu_text(const std::vector<int> &numbers);
int cpu_count(std::string_view cpus);
bool cpus_overlap(std::string_view a, std::string_view b);
bool cpus_include(std::string_view all, std::string_view some);
// "CPU 3", "CPUs 0-7"
std::string describe_cpus(const std::string &cpus);
// "ranks 0-1 on CPU 0; rank 2 on CPUs 4-7", or empty if that is unknown.
std::string describe_binding(const Placement &placement);
// "0.5 CPUs", or "none"
std::string describe_quota(const Placement &placement);
// "OMP_NUM_THREADS=4, OMP_PLACES=cores"
std::string describe_thread_settings(const Placement &placement);

} // namespace doctor
