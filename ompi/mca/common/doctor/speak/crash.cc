// The handler itself makes only system calls. The rules run in a disposable copy of the process, where a
// second crash or a held lock can harm nothing. If that copy does not finish, the handler fills in a template.
#include "speak/crash.h"

#include "facts/queries.h"
#include "probes/loaded.h"
#include "report/save.h"
#include "report/text.h"
#include "report/topics.h"
#include "session.h"
#include "speak/bounded.h"
#include "speak/election.h"
#include "speak/examine.h"
#include "version.h"

#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

namespace doctor {
namespace {

constexpr double copy_patience = 3;

constexpr std::string_view json_template =
    R"({"schema": 1, "doctor_version": ")" DOCTOR_VERSION R"(", "time": "{time}", "job": "{job}",
 "facts": {"job": {"open_mpi": "{open_mpi}", "rank": {rank}, "ranks": "{rank}"}, "host": {"name": "{host}"},
  "failure": {"kind": "crash", "step": "{step}", "framework": "{framework}", "component": "{component}", "signal": {number}}},
 "findings": [{"code": "component-crashed", "severity": "error",
  "headline": "{framework} {component} crashed with {signal} in its {step} step.", "ranks": "{rank}", "hosts": ["{host}"],
  "evidence": [], "fixes": []}]}
)";

struct Crash {
    int signal;
    const void *address;
    const void *instruction;
    const Election *election;
};

// The files on the call stack, from the faulting instruction outwards.
struct Frames {
    const void *instruction = nullptr;
    bool reached_fault = false;
    int depth = 0;
    Strings files;

    void add(const void *address)
    {
        const char *file = object_at(address);
        const std::string name = file == nullptr ? "?" : (*file == '\0' ? "(program)" : base_name(file));
        if (!contains(name, "_doctor.") && (files.empty() || files.back() != name)) {
            files.push_back(name);
        }
    }
};

_Unwind_Reason_Code visit_frame(_Unwind_Context *context, void *argument)
{
    auto &frames = *static_cast<Frames *>(argument);
    const auto *address = reinterpret_cast<const void *>(_Unwind_GetIP(context));
    frames.reached_fault = frames.reached_fault || address == frames.instruction;
    if (frames.reached_fault && address != nullptr) {
        frames.add(address);
    }
    return ++frames.depth < 64 && frames.files.size() < 10 && frames.files.back() != "(program)" ? _URC_NO_REASON
                                                                                                 : _URC_END_OF_STACK;
}

[[noreturn]] void examine_in_copy(const Crash &crash)
{
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    for (const int fatal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
        signal(fatal, SIG_DFL);
    }
    enter_crash_mode();
    try {
        Frames frames;
        frames.instruction = crash.instruction;
        frames.add(crash.instruction);
        // After a call through a wild pointer there is nothing to unwind by.
        if (object_at(crash.instruction) != nullptr) {
            _Unwind_Backtrace(visit_frame, &frames);
        }
        Failure failure{FailureKind::crash};
        failure.signal = crash.signal;
        failure.address = crash.signal == SIGABRT ? 0 : reinterpret_cast<unsigned long long>(crash.address);
        failure.frames = frames.files;
        _exit(examine_crash(failure, *crash.election) ? 0 : 2);
    } catch (const std::exception &) {
        _exit(1);
    }
}

// Exit status 0: it spoke. 2: it had nothing to say. The raw call runs no fork handlers and sends no SIGCHLD.
int run_copy(const Crash &crash)
{
    const long copy = syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (copy == 0) {
        examine_in_copy(crash);
    }
    int status = -1;
    for (const double deadline = now() + copy_patience; copy > 0; sleep_for(0.002)) {
        const bool late = now() > deadline;
        if (late) {
            kill(static_cast<pid_t>(copy), SIGKILL);
        }
        if (waitpid(static_cast<pid_t>(copy), &status, __WCLONE | WNOHANG) != 0 || late) {
            break;
        }
    }
    return status != -1 && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

using Message = FixedText<2048>;

// Only characters that are text in a terminal and in JSON alike.
void append_plain(Message &message, std::string_view text)
{
    for (const char &c : text) {
        message << (c < ' ' || c > '~' || c == '"' || c == '\\' ? "?" : std::string_view(&c, 1));
    }
}

void fill(Message &message, std::string_view pattern, int signal)
{
    const Session &state = session();
    FixedText<20> rank;
    FixedText<20> number;
    rank << static_cast<unsigned long long>(state.facts.job.rank);
    number << static_cast<unsigned long long>(signal);
    const std::pair<std::string_view, std::string_view> fields[] = {{"{framework}", state.activity.framework.view()},
                                                                    {"{component}", state.activity.component.view()},
                                                                    {"{step}", name_of(state.activity.step)},
                                                                    {"{signal}", signal_name(signal)},
                                                                    {"{number}", number.view()},
                                                                    {"{rank}", rank.view()},
                                                                    {"{host}", state.facts.host.name},
                                                                    {"{job}", state.facts.job.id},
                                                                    {"{time}", state.start_time},
                                                                    {"{open_mpi}", state.facts.job.open_mpi}};
    while (!pattern.empty()) {
        const auto *field =
            std::find_if(std::begin(fields), std::end(fields), [&](auto &f) { return starts_with(pattern, f.first); });
        if (field != std::end(fields)) {
            append_plain(message, field->second);
            pattern.remove_prefix(field->first.size());
        } else {
            // In a help file a line goes on after one blank, and a lone dot stands for an empty line.
            message << pattern.substr(0, 1);
            pattern.remove_prefix(starts_with(pattern, "\n .\n") ? 3 : (starts_with(pattern, "\n ") ? 2 : 1));
        }
    }
}

void report_from_template(int signal)
{
    const Options &options = session().options;
    if (options.report != DOCTOR_NEVER && !has(options.ignore, "component-crashed")) {
        Message text;
        text << dashes;
        fill(text, raw_phrase("crash-template", "text"), signal);
        write_all(STDERR_FILENO, (text << "\n" << dashes).view());
    }
    if (!options.output_dir.empty()) {
        Message json;
        FixedText<NAME_MAX> name;
        fill(json, json_template, signal);
        name << session().report_stem.view() << "-crash.json";
        // The process is dying, and has no more use for its input.
        if (save_file(options.output_dir.c_str(), name.c_str(), json.view()) == EMFILE && close(STDIN_FILENO) == 0) {
            save_file(options.output_dir.c_str(), name.c_str(), json.view());
        }
    }
}

const void *faulting_instruction(void *context)
{
    const mcontext_t &registers = static_cast<ucontext_t *>(context)->uc_mcontext;
#if defined(__aarch64__)
    return reinterpret_cast<const void *>(registers.pc);
#else
    return reinterpret_cast<const void *>(registers.gregs[REG_RIP]);
#endif
}

// Spares the application's own crashes the cost of a copy. A library's memcpy and abort run inside libc.
bool may_lie_in_mpi(int signal, const void *instruction)
{
    const char *file = object_at(instruction);
    return signal == SIGBUS ||
           (file != nullptr &&
            contains_any(file, {"/libc.", "/libc-", "/libpthread", "/mca_", "/libmca_", "/libmpi.", "/libopen-pal",
                                "/libuc", "/libfabric", "/libpsm", "/libibverbs", "/libmlx"}));
}

// Java and Julia raise SIGSEGV on purpose, anywhere. If it arrives here, a library has taken it from them.
bool runtime_may_own(int signal)
{
    const Facts &facts = session().facts;
    return signal == SIGSEGV &&
           (find_library(facts, "libjvm") != nullptr || find_library(facts, "libjulia") != nullptr);
}

} // namespace

void report_crash(int signal, const siginfo_t &info, void *context)
{
    static std::atomic<bool> reported{false};
    const Session &state = session();
    const bool in_init = on_init_thread();
    const void *instruction = context != nullptr ? faulting_instruction(context) : nullptr;
    const bool is_ours =
        in_init || (!state.initialising && (may_lie_in_mpi(signal, instruction) || runtime_may_own(signal)));
    if (!state.watching || in_crash_mode() || state.facts.host.identity.pid != getpid() || !is_ours ||
        reported.exchange(true)) {
        return;
    }

    FixedText<100> symptom;
    symptom << "crash" << state.activity.framework.view() << state.activity.component.view() << signal_name(signal);
    const Election election(hash_text(symptom.view()));
    if (!election.won()) {
        election.await_finish();
        return;
    }
    // A later crash may be the application's own, which must not be held up.
    if (in_init) {
        election.await_members(false);
        hold_back();
    }
    if (run_copy({signal, info.si_addr, instruction, &election}) == 1 && !state.activity.component.empty()) {
        report_from_template(signal);
    }
    election.finish();
}

} // namespace doctor
