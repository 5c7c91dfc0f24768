#include "speak/deliver.h"

#include "bridge/open_mpi.h"
#include "facts/queries.h"
#include "probes/probes.h"
#include "report/json.h"
#include "report/receipt.h"
#include "report/record.h"
#include "report/save.h"
#include "report/text.h"
#include "session.h"
#include "speak/bounded.h"
#include "speak/election.h"
#include "version.h"

#include <csignal>
#include <memory>
#include <sys/socket.h>
#include <sys/un.h>
#include <syslog.h>
#include <unistd.h>

namespace doctor {
namespace {

constexpr double storage_patience = 3;
constexpr unsigned long long some_error = 1;

// The job would not have written here, so a reader that is gone must not end it by SIGPIPE.
void write_to_stderr(std::string_view text)
{
    sigset_t broken_pipe;
    sigset_t before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    if (!write_all(STDERR_FILENO, text) && errno == EPIPE) {
        const timespec no_wait{};
        sigtimedwait(&broken_pipe, nullptr, &no_wait);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void say(const std::string &text)
{
    write_to_stderr("Open MPI doctor: " + printable(text) + "\n");
}

// Not by syslog(3), which would keep a descriptor, share the application's settings and wait on a full queue.
void send_to_syslog(const Finding &finding, const Facts &facts)
{
    const int priority = LOG_USER | (finding.severity == Severity::error ? LOG_ERR : LOG_WARNING);
    const std::string line = "<" + std::to_string(priority) + ">ompi-doctor[" +
                             std::to_string(facts.host.identity.pid) +
                             "]: " + shorten(render_line(finding, facts), 900);
    run_bounded(
        [line] {
            make_room_for_descriptors();
            const sockaddr_un address{AF_UNIX, _PATH_LOG};
            const int descriptor = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
            if (descriptor >= 0) {
                sendto(descriptor, line.data(), line.size(), MSG_NOSIGNAL, reinterpret_cast<const sockaddr *>(&address),
                       sizeof address);
                close(descriptor);
            }
        },
        1);
}

bool concerns_mtl(const Finding &finding)
{
    return starts_with_any(finding.subject, {"mtl", "pml cm"});
}

std::string result_line(const Findings &findings)
{
    if (findings.empty()) {
        return "[]";
    }
    reserve_memory();
    return findings_line(findings, DOCTOR_RESULT_LIMIT);
}

} // namespace

void print_findings(const Findings &findings, const Facts &facts, bool job_goes_on)
{
    const Session &state = session();
    const Options &options = state.options;
    for (const Finding &finding : findings) {
        const bool is_note = finding.severity == Severity::note;
        const std::string topic = finding.code + " " + finding.subject + " " + name_of(finding.severity);
        if ((is_note && options.report != DOCTOR_ALWAYS) || !claim(hash_text(topic))) {
            continue;
        }
        if (finding.severity == Severity::error) {
            claim(some_error);
        }
        if (options.syslog && !is_note) {
            send_to_syslog(finding, facts);
        }
        const bool first_host_says_it = finding.job_wide && state.standing.like_first && facts.phase == Phase::ready;
        if (options.report == DOCTOR_NEVER || first_host_says_it) {
            continue;
        }
        const std::string text = render_finding(finding, options.site_note);
        const bool by_launcher = job_goes_on && facts.job.launcher == Launcher::mpirun && facts.job.size > 1;
        const std::string own_topic = topic + " " + std::to_string(hash_text(finding.headline + facts.host.name));
        if (!by_launcher || !doctor_send_help(own_topic.c_str(), text.c_str())) {
            write_to_stderr(text);
        }
    }
}

void print_selection(const Facts &facts)
{
    const Session &state = session();
    if (state.options.report == DOCTOR_ALWAYS && !state.standing.like_first &&
        claim(hash_text("selection" + outcome_of(describe_self(facts))))) {
        write_to_stderr(render_selection(facts));
    }
}

bool error_was_printed()
{
    return is_claimed(some_error);
}

void save_report(const Findings &findings, const Facts &facts)
{
    const Session &state = session();
    const std::string folder = state.options.output_dir;
    if (folder.empty() || (!state.options.save_healthy && !has_severity(findings, Severity::warning))) {
        return;
    }
    std::string outcome = outcome_of(describe_self(facts));
    for (const Finding &finding : findings) {
        outcome += finding.severity == Severity::note ? "" : finding.code + finding.subject + name_of(finding.severity);
    }
    if (!claim(hash_text("file" + outcome))) {
        return;
    }
    const std::string name =
        std::string(state.report_stem.view()) + "-" + std::to_string(hash_text(outcome) % 1000000) + ".json";
    reserve_memory();
    const std::string json = report_to_json({DOCTOR_VERSION, state.start_time, facts.job.id, facts, findings});
    if (folder == record_folder) {
        send_report(facts.job.launcher_rank, json);
        return;
    }
    const auto error = std::make_shared<int>(0);
    const bool finished = run_bounded(
        [=] {
            make_room_for_descriptors();
            *error = save_file(folder.c_str(), name.c_str(), json);
        },
        storage_patience);
    if ((!finished || *error != 0) && claim(hash_text("unwritable"))) {
        say("no report was saved in " + folder + " (pml_doctor_output_dir) on " + facts.host.name + ": " +
            (finished ? error_text(*error) : "the file system does not answer") + ".");
    }
}

void set_results(const Findings &findings, const Facts &facts)
{
    Findings of_mtl;
    std::copy_if(findings.begin(), findings.end(), std::back_inserter(of_mtl), concerns_mtl);
    doctor_set_result(DOCTOR_PML_STATUS,
                      has_severity(findings, Severity::warning) ? name_of(findings[0].severity) : "ok");
    doctor_set_result(DOCTOR_PML_SELECTED, winner_name(facts, "pml").c_str());
    doctor_set_result(DOCTOR_PML_DIAGNOSIS, result_line(findings).c_str());
    doctor_set_result(DOCTOR_MTL_SELECTED, winner_name(facts, "mtl").c_str());
    doctor_set_result(DOCTOR_MTL_DIAGNOSIS, result_line(of_mtl).c_str());
}

void say_once_per_job(const std::string &text)
{
    static Strings said;
    Facts facts;
    probe_launcher(environ, facts);
    if (facts.job.launcher_rank == 0 && !has(said, text)) {
        said.push_back(text);
        say(text);
    }
}

void say_out_of_memory() noexcept
{
    if (session().options.report != DOCTOR_NEVER && claim(hash_text("out of memory"))) {
        write_to_stderr("Open MPI doctor: could not check this job, since memory ran out.\n");
    }
}

void leave_receipt(const char *event)
{
    const char *folder = getenv(receipt_variable);
    if (folder == nullptr || !is_local_leader()) {
        return;
    }
    const bool left = mkdir((std::string(folder) + "/" + event).c_str(), 0700) == 0 || errno == EEXIST;
    if (!left && session().facts.job.launcher_rank == 0) {
        write_to_stderr(std::string(receipt_line) + event + "\n");
    }
}

} // namespace doctor
