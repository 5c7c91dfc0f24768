#include "probes/placement.h"

#include "facts/queries.h"

#include <set>

namespace doctor {
namespace {

constexpr size_t large_file = size_t{1} << 20U;
constexpr size_t most_processes = 16384;
constexpr size_t most_rivals = 512;
// Of the time, for which a thread must have run or waited to run.
constexpr double busy_share = 0.4;

// What follows a name at the start of a line, or of an entry of an environment.
std::string field(const std::string &text, const std::string &name, char separator = '\n')
{
    return std::string(trim(between(separator + text, separator + name, {&separator, 1})));
}

std::string cpus_of(const Machine &machine, const std::string &task)
{
    return field(machine.read(task + "/status").value_or(""), "Cpus_allowed_list:");
}

std::string environment_of(const Machine &machine, const std::string &process)
{
    return machine.read(process + "/environ", large_file).value_or("");
}

// This process's cgroups that a controller may govern, in either version, each before its parent.
Strings cgroup_folders(const Machine &machine, const std::string &controller)
{
    const Strings memberships = lines_of(machine.read("/proc/self/cgroup").value_or(""));
    Strings folders;
    for (const std::string &line : lines_of(machine.read("/proc/self/mountinfo", large_file).value_or(""))) {
        const Strings kind = split(between(line, " - cgroup", ""), " ,");
        const bool is_unified = contains(line, " - cgroup2 ");
        const Strings mount = is_unified || has(kind, controller) ? split(line, " ") : Strings{};
        const std::string *own = find_in(memberships, [&](const std::string &membership) {
            return is_unified ? starts_with(membership, "0::")
                              : has(split(between(membership, ":", ":"), ","), controller);
        });
        if (mount.size() < 5 || own == nullptr) {
            continue;
        }
        // A container sees only its own part of the tree.
        const std::string path = between(between(*own, ":", ""), ":", "");
        const std::string root = mount[3] == "/" ? "" : mount[3];
        std::string below = starts_with(path + "/", root + "/") ? path.substr(root.size()) : "";
        for (; below.size() > 1; below.erase(below.rfind('/'))) {
            folders.push_back(mount[4] + below);
        }
        folders.push_back(mount[4]);
    }
    return folders;
}

std::string allowed_cpus(const Machine &machine)
{
    for (const std::string &folder : cgroup_folders(machine, "cpuset")) {
        for (const char *file : {"/cpuset.cpus.effective", "/cpuset.effective_cpus"}) {
            if (std::string cpus = machine.value(folder + file); !cpus.empty()) {
                return cpus;
            }
        }
    }
    return machine.value("/sys/devices/system/cpu/online");
}

std::string thread_library(const Machine &machine)
{
    const std::string maps = machine.read("/proc/self/maps", 4 * large_file).value_or("");
    for (const char *name : {"libgomp", "libomp", "libiomp", "libnvomp", "libopenblas", "libscipy_openblas", "libmkl",
                             "libblis", "libarmpl", "libtbb"}) {
        if (contains(maps, std::string("/") + name)) {
            return name;
        }
    }
    return "";
}

std::map<int, double> idle_seconds(const Machine &machine)
{
    constexpr double ticks_per_second = 100;
    std::map<int, double> idle;
    for (const std::string &line : lines_of(machine.read("/proc/stat", large_file).value_or(""))) {
        const Strings words = starts_with(line, "cpu") ? split(line, " ") : Strings{};
        if (const auto cpu = words.size() > 4 ? to_number(words[0].substr(3)) : std::nullopt) {
            idle[static_cast<int>(*cpu)] = static_cast<double>(to_number(words[4]).value_or(0)) / ticks_per_second;
        }
    }
    return idle;
}

std::pair<long long, long long> quota_periods(const Machine &machine, const Placement &placement)
{
    const std::string text =
        placement.quota > 0 ? machine.read(dir_name(placement.quota_file) + "/cpu.stat").value_or("") : "";
    return {to_number(field(text, "nr_periods ")).value_or(0), to_number(field(text, "nr_throttled ")).value_or(0)};
}

CpuTime shares_since(const Machine &machine, const std::string &task, const CpuTime &then, double seconds)
{
    const CpuTime time = cpu_time_of(machine, task).value_or(then);
    return {(time.ran - then.ran) / seconds, (time.waited - then.waited) / seconds};
}

bool is_busy(const CpuTime &shares)
{
    return shares.ran + shares.waited >= busy_share;
}

void add_cpus(std::set<int> &to, const std::string &cpus)
{
    const std::vector<int> numbers = cpu_numbers(cpus);
    to.insert(numbers.begin(), numbers.end());
}

// Another user's environment cannot be read, but the name of a process's parent can.
void identify(const Machine &machine, const std::string &process, const std::string &own_job,
              const std::vector<int> &local_ranks, CpuRival &rival)
{
    const std::string status = machine.read(process + "/status").value_or("");
    const std::string environment = environment_of(machine, process);
    const std::string job = field(environment, "PMIX_NAMESPACE=", '\0');
    rival.program = field(status, "Name:");
    if (environment.empty()) {
        const std::string parent = field(status, "PPid:");
        rival.of_other_job = parent != field(machine.read("/proc/self/status").value_or(""), "PPid:") &&
                             is_one_of(machine.value("/proc/" + parent + "/comm"),
                                       {"mpirun", "mpiexec", "orterun", "orted", "prterun", "prted"});
    } else if (job != own_job) {
        rival.of_other_job = !job.empty();
    } else if (const auto rank = to_number(field(environment, "PMIX_RANK=", '\0'));
               rank && std::count(local_ranks.begin(), local_ranks.end(), *rank) > 0) {
        rival.rank = static_cast<int>(*rank);
    }
}

} // namespace

std::optional<CpuTime> cpu_time_of(const Machine &machine, const std::string &task)
{
    const Strings nanoseconds = split(machine.value(task + "/schedstat"), " ");
    if (nanoseconds.size() < 2) {
        return std::nullopt;
    }
    const auto seconds = [&](size_t i) { return static_cast<double>(to_number(nanoseconds[i]).value_or(0)) / 1e9; };
    return CpuTime{seconds(0), seconds(1)};
}

void probe_cpu_quota(const Machine &machine, Placement &placement)
{
    placement.quota = 0;
    placement.quota_file.clear();
    for (const std::string &folder : cgroup_folders(machine, "cpu")) {
        std::string file = folder + "/cpu.max";
        Strings limit = split(machine.value(file), " ");
        if (limit.size() != 2) {
            file = folder + "/cpu.cfs_quota_us";
            limit = {machine.value(file), ""};
        }
        const long long time = to_number(limit[0]).value_or(0);
        const long long period = time <= 0          ? 0
                                 : limit[1].empty() ? machine.number(folder + "/cpu.cfs_period_us", 0)
                                                    : to_number(limit[1]).value_or(0);
        const double quota = period > 0 ? static_cast<double>(time) / static_cast<double>(period) : 0;
        if (quota > 0 && (placement.quota == 0 || quota < placement.quota)) {
            placement.quota = quota;
            placement.quota_file = file;
        }
    }
}

void probe_placement(const Machine &machine, Facts &facts)
{
    Placement &placement = facts.placement;
    placement.cpus = cpus_of(machine, "/proc/self");
    placement.allowed = allowed_cpus(machine);
    placement.thread_library = thread_library(machine);
    probe_cpu_quota(machine, placement);
    // Not by getenv, since the program may be changing its environment.
    const std::string environment = environment_of(machine, "/proc/self");
    for (const std::string name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "MKL_NUM_THREADS",
                                   "BLIS_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"}) {
        if (const std::string value = field(environment, name + "=", '\0'); !value.empty()) {
            placement.thread_settings[name] = shorten(value, 80);
        }
    }
    const auto is_on = [](const std::string &value) { return !is_one_of(lower(value), {"", "0", "false", "no"}); };
    placement.sharing_asked = placement.sharing_asked || is_on(field(environment, "SLURM_OVERCOMMIT=", '\0')) ||
                              is_on(field(environment, "OMPI_MCA_mpi_oversubscribe=", '\0')) ||
                              is_on(setting_value(facts, mca_variable("rmaps_base_oversubscribe")));
}

void probe_rank_cpus(const Machine &machine, const std::map<int, std::string> &ranks, Placement &placement)
{
    placement.ranks.clear();
    for (const auto &[rank, process] : ranks) {
        if (std::string cpus = cpus_of(machine, process); !cpus.empty()) {
            placement.ranks.push_back({rank, std::move(cpus)});
        }
    }
}

LoadMeter::LoadMeter(const Machine &machine, Placement placement)
    : placement_(std::move(placement)), idle_seconds_(idle_seconds(machine)),
      periods_(quota_periods(machine, placement_))
{
    const auto note = [&](Times &times, const std::string &task) {
        if (const auto time = cpu_time_of(machine, task)) {
            times[task] = *time;
        }
    };
    note(threads_, "/proc/self");
    const std::string self = before(machine.value("/proc/self/stat"), " ");
    const std::string measuring_thread = before(machine.value("/proc/thread-self/stat"), " ");
    for (const std::string &thread : machine.list("/proc/self/task")) {
        if (thread != self && thread != measuring_thread) {
            note(threads_, "/proc/self/task/" + thread);
        }
    }
    for (const std::string &process : machine.list("/proc", most_processes)) {
        if (to_number(process) && process != self && contains(machine.value("/proc/" + process + "/stat"), ") R ")) {
            note(processes_, "/proc/" + process);
        }
    }
}

void LoadMeter::measure_threads(const Machine &machine, CpuLoad &load) const
{
    Times shares;
    double most_ran = 0;
    for (const auto &[thread, then] : threads_) {
        shares[thread] = shares_since(machine, thread, then, load.seconds);
        most_ran = std::max(most_ran, shares[thread].ran);
    }
    load.ran = shares["/proc/self"].ran;
    load.waited = shares["/proc/self"].waited;
    std::set<int> cpus;
    for (const auto &[thread, share] : shares) {
        // On a crowded host even a thread that does little waits long.
        if (is_busy(share) && share.ran >= 0.3 * most_ran) {
            load.busy_threads++;
            load.demand += std::min(share.ran + share.waited, 1.0);
            add_cpus(cpus, cpus_of(machine, thread));
        }
    }
    load.cpus = cpu_text({cpus.begin(), cpus.end()});
}

void LoadMeter::measure_rivals(const Machine &machine, const std::vector<int> &local_ranks, CpuLoad &load) const
{
    const std::string own_job = field(environment_of(machine, "/proc/self"), "PMIX_NAMESPACE=", '\0');
    std::set<int> claimed;
    add_cpus(claimed, load.cpus);
    for (const auto &[process, then] : processes_) {
        const bool busy = is_busy(shares_since(machine, process, then, load.seconds));
        const std::string cpus = busy ? cpus_of(machine, process) : "";
        add_cpus(claimed, cpus);
        if (cpus_overlap(cpus, load.cpus) && load.rivals.size() < most_rivals) {
            CpuRival &rival = load.rivals.emplace_back();
            rival.pid = static_cast<int>(to_number(base_name(process)).value_or(0));
            rival.cpus = cpus;
            identify(machine, process, own_job, local_ranks, rival);
        }
    }
    std::map<int, double> idle = idle_seconds(machine);
    std::vector<int> spare;
    for (const int cpu : cpu_numbers(placement_.allowed)) {
        const auto then = idle_seconds_.find(cpu);
        if (claimed.count(cpu) == 0 || (then != idle_seconds_.end() && idle[cpu] - then->second > 0.7 * load.seconds)) {
            spare.push_back(cpu);
        }
    }
    load.spare_cpus = cpu_text(spare);
}

Placement LoadMeter::finish(const Machine &machine, double seconds, const std::vector<int> &local_ranks) const
{
    Placement placement = placement_;
    CpuLoad &load = placement.load;
    load.seconds = seconds;
    measure_threads(machine, load);
    measure_rivals(machine, local_ranks, load);
    if (const auto [all, throttled] = quota_periods(machine, placement); all > periods_.first) {
        load.throttled = static_cast<double>(throttled - periods_.second) / static_cast<double>(all - periods_.first);
    }
    return placement;
}

} // namespace doctor
