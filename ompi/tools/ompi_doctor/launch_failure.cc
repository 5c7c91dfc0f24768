#include "launch_failure.h"

#include "facts/queries.h"
#include "launch_line.h"
#include "probes/probes.h"
#include "process.h"
#include "report/save.h"
#include "rules/engine.h"
#include "version.h"

#include <ctime>

namespace doctor {
namespace {

constexpr size_t most_messages = 60;
constexpr size_t longest_message = 1500;

// The loader writes "PROGRAM: MARKER: TEXT", but for a missing version only "PROGRAM: TEXT".
std::optional<Candidate> killed_by_loader(std::string_view line)
{
    for (const std::string_view marker :
         {": error while loading shared libraries: ", ": symbol lookup error: ", ": /", ": ./"}) {
        const bool is_path = marker.back() == '/';
        const size_t at = line.find(marker);
        if (at == std::string_view::npos ||
            (is_path && !(contains(line, ": version `") && contains(line, "' not found (required by ")))) {
            continue;
        }
        // Launchers can put a label before each line.
        const std::string_view head = line.substr(0, at);
        Candidate program;
        program.framework = "program";
        program.name = head.substr(head.find_last_of(" :") + 1);
        program.fate = Fate::not_loaded;
        program.load_error = line.substr(at + (is_path ? 2 : marker.size()));
        return program;
    }
    return std::nullopt;
}

void blame_loader(Candidate program, const Strings &line, Facts &facts)
{
    const std::string found = find_program(program.name);
    program.file = found.empty() ? program.name : found;
    facts.failure = {FailureKind::init_failed, Step::load, "program", program.name};
    facts.candidates.push_back(program);
    probe_files(Machine(), facts);
    if (may_use_other_hosts(line)) {
        facts.not_checked.push_back("the job's other hosts, on which the loader may have failed");
    }
}

void blame_launcher(const Strings &line, const Transcript &transcript, const Ending &ending, Facts &facts)
{
    const char *name = line.empty() ? "Open MPI" : (facts.job.launcher == Launcher::srun ? "srun" : "mpirun");
    facts.failure = {FailureKind::init_failed, Step::launcher, "launcher", name};
    facts.failure.signal = facts.job.launcher == Launcher::none || ending.timed_out ? 0 : ending.signal;
    for (const std::string &message : transcript.messages) {
        if (!message.empty()) {
            facts.log.push_back({name, Level::error, "", message});
        }
    }
}

} // namespace

void Transcript::add(std::string_view line)
{
    has_diagnosis = has_diagnosis || contains(line, "Open MPI doctor: error [");
    line = trim(line.substr(0, longest_message));
    if (loader_error.empty() && killed_by_loader(line)) {
        loader_error = line;
    }
    const bool is_dashes = line.size() > 60 && line.find_first_not_of('-') == std::string_view::npos;
    between_dashes_ = between_dashes_ != is_dashes;
    if (messages.empty() || (!messages.back().empty() && (is_dashes || !between_dashes_)) ||
        messages.back().size() > longest_message) {
        messages.emplace_back();
    }
    if (!is_dashes) {
        messages.back() = join(split(messages.back() + " " + std::string(line), " \t"), " ");
    }
    // The first ones stay too, since a cause comes before its consequences.
    if (messages.size() > most_messages) {
        messages.erase(messages.begin() + most_messages / 2);
    }
}

std::optional<Report> explain_failed_launch(const Strings &line, const Install &install, const Transcript &transcript,
                                            const Ending &ending, bool reached_mpi)
{
    const auto program = killed_by_loader(transcript.loader_error);
    const bool by_loader = program && !is_one_of(base_name(program->name), {"orted", "prted"});
    if (transcript.has_diagnosis || (reached_mpi && !by_loader)) {
        return std::nullopt;
    }
    Facts facts = facts_before_launch(line, install);
    if (by_loader) {
        blame_loader(*program, line, facts);
    } else {
        blame_launcher(line, transcript, ending, facts);
    }
    Findings findings = diagnose(facts, ignored_codes(facts), Severity::error);
    if (!by_loader && !any_in(findings, [](const Finding &finding) { return finding.code == "launcher-failed"; })) {
        return std::nullopt;
    }
    return Report{DOCTOR_VERSION, time_stamp(time(nullptr)), "", facts, findings};
}

} // namespace doctor
