// mpirun or srun gave up before any rank ran. The facts come from `ompi_doctor run`, which reads what it printed.
#include "rules/rule.h"

#include <csignal>

namespace doctor::rules {

// The word that follows a label in the launcher's message.
static std::string word_after(const Quote &said, Choices labels)
{
    const std::string &text = said.line->text;
    const auto *label = find_in(labels, [&](std::string_view one) { return contains(text, one); });
    return label != nullptr ? between(text, *label, " ") : "";
}

static Diagnosis &launcher_gave_up(const Facts &facts, Diagnoses &out, const char *kind, const Quote &said)
{
    Diagnosis &d = out.add(Severity::error, "launcher").at_depth(Depth::root).headline(kind);
    if (said) {
        // The whole message stands just above, so its opening is enough.
        const std::string &text = said.line->text;
        const std::string opening = text.substr(0, std::min(text.find(". ", 40), text.find(": ", 90)));
        d.evidence("said", {{"who", said.line->source}, {"text", shorten(opening, 240)}});
    }
    return d.with({{"launcher", facts.failure.component}});
}

static bool launch_line_is_wrong(const Facts &facts, Diagnoses &out)
{
    if (const Quote said = said_anywhere(facts, {"There are not enough slots available"})) {
        Diagnosis &d =
            launcher_gave_up(facts, out, "slots", said).with({{"ranks", word_after(said, {"satisfy the "})}});
        d.fix("slots");
        d.fix("oversubscribe").command("--oversubscribe");
    } else if (const Quote said = said_anywhere(facts, {"has detected an attempt to run as root"})) {
        Diagnosis &d = launcher_gave_up(facts, out, "root", said);
        d.fix("ordinary-user");
        d.fix("allow-root").command("--allow-run-as-root");
    } else if (const Quote said = said_anywhere(
                   facts, {"unable to find the specified executable", "unable to launch the specified application"})) {
        launcher_gave_up(facts, out, "program", said)
            .with({{"program", word_after(said, {"Executable: "})}, {"host", word_after(said, {"Node: "})}})
            .fix("program");
    } else if (const Quote said =
                   said_anywhere(facts, {": Error: unknown option", "An unrecognized option was included",
                                         "srun: unrecognized option"})) {
        launcher_gave_up(facts, out, "option", said)
            .with({{"option", word_after(said, {"Option: ", "option "})}})
            .fix("option");
    } else if (const Quote said = said_anywhere(facts, {"MCA parameter has been listed multiple times",
                                                        "MCA parameter was listed more than once"})) {
        launcher_gave_up(facts, out, "twice", said)
            .with({{"name", word_after(said, {"param: ", "Param: "})}})
            .fix("twice");
    } else if (const Quote said = said_anywhere(facts, {"was unable to open the hostfile"})) {
        launcher_gave_up(facts, out, "hostfile", said)
            .with({{"file", word_after(said, {"hostfile: "})}})
            .fix("hostfile");
    } else if (const Quote said = said_anywhere(facts, {"A request was made to bind"})) {
        launcher_gave_up(facts, out, "binding", said).fix("binding").command("--bind-to none");
    }
    return !out.all.empty();
}

static bool other_hosts_are_out_of_reach(const Facts &facts, Diagnoses &out)
{
    if (const Quote said = said_anywhere(facts, {"sh_agent\" was set to a path that could not be found"})) {
        launcher_gave_up(facts, out, "agent", said).fix("agent");
        return true;
    }
    const Quote login = said_anywhere(facts, {"ssh: Could not resolve hostname", "ssh: connect to host",
                                              "Host key verification failed", "Permission denied (publickey"});
    const Quote daemon =
        said_anywhere(facts, {"orted: command not found", "prted: command not found", "orted: not found",
                              "prted: not found", "orted: No such file", "prted: No such file",
                              "orted: error while loading", "prted: error while loading"});
    const Quote lost =
        said_anywhere(facts, {"unable to reliably start one or more daemons", "A daemon died unexpectedly",
                              "has lost communication with a remote daemon",
                              "does not know how to route a message to the specified daemon"});
    // A script that the job runs may use ssh too, so the launcher must have complained as well.
    if (!lost && facts.failure.signal != SIGSEGV) {
        return false;
    }
    if (login) {
        launcher_gave_up(facts, out, "login", login).fix("login").command("ssh -o BatchMode=yes HOST true");
    } else if (daemon) {
        launcher_gave_up(facts, out, "daemon-missing", daemon)
            .fix("prefix")
            .command("--prefix " + shell_word(facts.job.prefix));
    } else if (lost) {
        launcher_gave_up(facts, out, "daemon", lost).fix("daemon").command("ssh HOST ompi_info --version");
    }
    return !out.all.empty();
}

static void own_component_is_missing(const Facts &facts, Diagnoses &out, const Quote &said)
{
    const std::string framework = word_after(said, {"Framework: "});
    Diagnosis &d = launcher_gave_up(facts, out, "setting", {});
    d.with({{"name", framework}, {"component", word_after(said, {"Component: "})}});
    const Setting *setting = find_mca(facts, framework);
    d.cite(setting);
    if (setting != nullptr && !setting->file.empty() && tidy_value(setting->value) != setting->value) {
        d.fix("tidy", {{"file", setting->file}, {"line", setting->line}, {"value", tidy_value(setting->value)}});
    } else {
        d.fix("setting");
    }
}

void launcher_failed(const Facts &facts, Diagnoses &out)
{
    const Failure &failure = facts.failure;
    if (failure.framework != "launcher" || launch_line_is_wrong(facts, out) ||
        other_hosts_are_out_of_reach(facts, out)) {
        return;
    }
    if (const Quote said = said_anywhere(facts, {"A requested component was not found"})) {
        own_component_is_missing(facts, out, said);
    } else if (const Quote said = said_anywhere(facts, {"nvalid MPI type '", "cannot find mpi plugin for"})) {
        launcher_gave_up(facts, out, "slurm-plugin", said).fix("slurm-plugin").command("srun --mpi=list");
        out.all.back().fix("slurm-mpirun");
    } else if (failure.signal == SIGSEGV || failure.signal == SIGABRT || failure.signal == SIGBUS) {
        Diagnosis &d = launcher_gave_up(facts, out, "crash", {}).with({{"signal", signal_name(failure.signal)}});
        for (const FlawedLine &flawed : facts.flawed_lines) {
            d.evidence("flawed", {{"file", flawed.file}, {"line", flawed.line}});
        }
        d.fix("crash").command(failure.component + " -n 1 hostname");
    }
}

} // namespace doctor::rules
