#include "speak/notices.h"

#include "probes/probes.h"
#include "report/receipt.h"

#include <sys/stat.h>
#include <unistd.h>

namespace doctor {
namespace {

constexpr double notice_hold = 1;

void write_if_users(const std::string &line, bool has_launcher, Deadline deadline)
{
    if (opener_of_standard_error(std::nullopt, has_launcher) == Opener::user) {
        write_to_standard_error(line, deadline.share(0.9));
    }
}

} // namespace

void say_once_per_job(const std::string &text, Allowance &allowance)
{
    static Claims said;
    Facts facts;
    probe_launcher(environ, facts);
    if (facts.job.launcher_rank == 0 && said.claim("", hash_text(text))) {
        const Hold hold(allowance, notice_hold);
        run_bounded([line = "Open MPI doctor: " + printable(text) + "\n",
                     has_launcher = facts.job.launcher != Launcher::none,
                     deadline = hold.deadline] { write_if_users(line, has_launcher, deadline); },
                    hold.deadline);
    }
}

void say_bad_value(const std::string &name, const std::string &value, const std::string &valid, Allowance &allowance)
{
    say_once_per_job(name + "=\"" + value + "\" is not valid, and is ignored. Valid values: " + valid + ".", allowance);
}

void say_out_of_memory(const Snapshot &seen, Claims &claims) noexcept
{
    // Telling a file of the program's from the user's takes memory, so no file is written to unless it is stdout's.
    struct stat status {};
    if (seen.options.report != DOCTOR_NEVER && claims.claim(seen.place.meeting_place, hash_text("out of memory")) &&
        !program_replaced_standard_error(seen.outlets.standard_error) && fstat(STDERR_FILENO, &status) == 0 &&
        (!S_ISREG(status.st_mode) || file_behind(STDERR_FILENO) == file_behind(STDOUT_FILENO))) {
        write_to_standard_error("Open MPI doctor: could not check this job, since memory ran out.\n",
                                Deadline::in(notice_hold));
    }
}

void leave_receipt(const char *event, const Snapshot &seen, Allowance &allowance)
{
    const char *folder = getenv(receipt_variable);
    if (folder == nullptr || !seen.place.is_local_leader()) {
        return;
    }
    const bool may_write = seen.facts.job.launcher_rank == 0 && getenv(receipt_lines_variable) != nullptr;
    const Hold hold(allowance, notice_hold);
    run_bounded(
        [=, path = std::string(folder) + "/" + event, deadline = hold.deadline] {
            if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST && may_write) {
                write_if_users(std::string(receipt_line) + event + "\n", true, deadline);
            }
        },
        hold.deadline);
}

} // namespace doctor
