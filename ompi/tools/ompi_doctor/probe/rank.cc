// MPI runs in a child, so that the report of a rank that crashes or hangs still reaches the tool, and hosts need
// share no folder.
#include "probe/rank.h"

#include "probes/probes.h"
#include "scratch.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace doctor {
namespace {

constexpr size_t part_size = 3000; // a record must fit one atomic write to a pipe
constexpr size_t largest_report = size_t{4} << 20U;

void relay_reports(const std::string &folder, int rank)
{
    for (const std::string &name : Machine().list(folder)) {
        if (!ends_with(name, ".json")) {
            continue;
        }
        const std::string path = folder + "/" + name;
        std::string text;
        for (const std::string &line : lines_of(Machine().read(path, largest_report).value_or(""))) {
            text += trim(line);
        }
        for (size_t at = 0; at < text.size(); at += part_size) {
            send_record({rank, at + part_size < text.size() ? "part" : "report", text.substr(at, part_size)});
        }
        unlink(path.c_str());
    }
}

int watch_mpi(const Plan &plan, int rank)
{
    // The launcher clears its own folder even if this process is killed.
    const Scratch reports(getenv("PMIX_SERVER_TMPDIR"));
    setenv(mca_variable("pml_doctor_output_dir").c_str(), reports.path.c_str(), 1);
    setenv(mca_variable("pml_doctor_save").c_str(), "always", 1);
    const HeldSignals signals;
    const pid_t launcher = getppid();
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_UNBLOCK, &signals.held, nullptr);
        exchange_messages(plan, rank);
        exit(0);
    }
    int status = W_EXITCODE(1, 0);
    for (bool running = child > 0; running;) {
        const timespec moment{0, 20000000};
        const int signal = sigtimedwait(&signals.held, nullptr, &moment);
        if ((signal > 0 && signal != SIGCHLD) || getppid() != launcher) {
            kill(child, SIGKILL);
        }
        running = waitpid(child, &status, WNOHANG) == 0;
        if (!reports.path.empty()) {
            relay_reports(reports.path, rank);
        }
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

} // namespace

int run_probe_rank(const Plan &plan)
{
    Facts facts;
    probe_launcher(environ, facts);
    probe_process(Machine(), facts);
    send_record({facts.job.launcher_rank, "host", facts.host.name});
    return plan.libmpi.empty() ? 0 : watch_mpi(plan, facts.job.launcher_rank);
}

} // namespace doctor
