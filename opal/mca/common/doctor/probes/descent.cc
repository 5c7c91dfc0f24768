#include "probes/descent.h"

#include "facts/queries.h"

#include <cstdio>

namespace doctor {
namespace {

constexpr int most_ancestors = 8;
constexpr size_t longest_table = size_t{1} << 20U;

struct Process {
    std::string folder; // under /proc
    std::string name;
    int id = 0;
    int parent = 0;
};

Process read_process(const Machine &machine, const std::string &id)
{
    Process process{"/proc/" + id};
    const std::string status = machine.read(process.folder + "/stat", 128).value_or("");
    const size_t open = status.find('(');
    const size_t close = status.rfind(')');
    if (open < close && close != std::string::npos && close + 3 < status.size()) {
        process.name = status.substr(open + 1, close - open - 1);
        process.id = static_cast<int>(strtol(status.c_str(), nullptr, 10));
        process.parent = static_cast<int>(strtol(&status[close + 3], nullptr, 10));
    }
    return process;
}

bool is_launcher(const Process &process)
{
    return is_mpirun(process.name) || starts_with_any(process.name, {"orte", "prte", "hydra", "slurmstepd"});
}

void look_for_mpi(const Machine &machine, const Process &process, Facts &facts)
{
    const std::string maps = machine.read(process.folder + "/maps", longest_table).value_or("");
    // MPI_Finalize gives up the job's data and deletes the rank's own shared memory. It leaves the doctor loaded.
    const std::string own_ending = "." + std::to_string(facts.job.launcher_rank);
    const bool is_live = any_in(lines_of(maps), [&](const std::string &line) {
        return contains_any(line, {"/pmix-gds-", "/pmix_dstor"}) ||
               (contains(line, "_segment.") && ends_with(line, own_ending));
    });
    if (!contains(maps, "/libmpi.so") || (!is_live && !contains(maps, "_doctor"))) {
        return;
    }
    // A program that was started without a launcher names its job only later, and is not seen to.
    const std::string variables = '\0' + machine.read(process.folder + "/environ", longest_table).value_or("");
    const std::string job = between(variables, std::string(1, '\0') + "PMIX_NAMESPACE=", {"\0", 1});
    if (job == setting_value(facts, "PMIX_NAMESPACE") || (job.empty() && failed(facts))) {
        facts.descent.mpi_parent = process.name;
        facts.descent.mpi_parent_pid = process.id;
        facts.descent.mpi_parent_is_live = is_live;
    }
}

// Returns the launcher, if it lies on the way.
std::optional<Process> climb(const Machine &machine, Process process, Facts &facts)
{
    for (int depth = 0; depth < most_ancestors && process.parent > 0; depth++) {
        process = read_process(machine, std::to_string(process.parent));
        if (is_launcher(process)) {
            return process;
        }
        if (facts.descent.mpi_parent.empty()) {
            look_for_mpi(machine, process, facts);
        }
    }
    return std::nullopt;
}

int server_listens(const Machine &machine, const Facts &facts)
{
    const Setting *address =
        find_in(facts.settings, [](const Setting &s) { return starts_with(s.name, "PMIX_SERVER_URI"); });
    const auto port = to_number(between(address != nullptr ? address->value : "", "tcp4://127.0.0.1:", ""));
    const auto sockets = port ? machine.read("/proc/self/net/tcp", longest_table) : std::nullopt;
    if (!port || !sockets) {
        return -1;
    }
    char listener[48];
    snprintf(listener, sizeof listener, ":%04llX 00000000:0000 0A", *port);
    return contains(*sockets, listener) ? 1 : 0;
}

} // namespace

void probe_live_mpi_parent(const Machine &machine, Facts &facts)
{
    climb(machine, read_process(machine, "self"), facts);
}

void probe_rank_variable(Facts &facts)
{
    // mpirun sets the first for its ranks, and MPI_Init sets the second.
    const char *size = getenv("OMPI_UNIVERSE_SIZE");
    const char *role = getenv("OMPI_MCA_ess");
    if (size != nullptr) {
        facts.descent.rank_variable = std::string("OMPI_UNIVERSE_SIZE=") + size;
    } else if (role != nullptr && is_one_of(role, {"singleton", "pmi"})) {
        facts.descent.rank_variable = std::string("OMPI_MCA_ess=") + role;
    }
}

void probe_descent(const Machine &machine, Facts &facts)
{
    if (find_setting(facts, "PMIX_NAMESPACE") == nullptr) {
        return;
    }
    Descent &descent = facts.descent;
    const auto launcher = climb(machine, read_process(machine, "self"), facts);
    for (const std::string &kind : launcher ? Strings{"net", "mnt"} : Strings{}) {
        const std::string theirs = machine.link(launcher->folder + "/ns/" + kind);
        if (!theirs.empty() && theirs != machine.link("/proc/self/ns/" + kind)) {
            add_unique(descent.namespaces_apart, kind);
        }
    }
    descent.is_python_worker = contains(machine.read("/proc/self/cmdline").value_or(""), "from multiprocessing.");
    descent.server_listens = server_listens(machine, facts);
}

} // namespace doctor
