// `ompi_doctor run`: the user's job with the doctor on, and an account of what no rank can tell.
#include "commands.h"
#include "facts/queries.h"
#include "launch_failure.h"
#include "launch_line.h"
#include "probes/machine.h"
#include "process.h"
#include "report/receipt.h"
#include "report/save.h"
#include "report/text.h"
#include "scratch.h"
#include "terminal.h"

#include <stdexcept>
#include <unistd.h>

namespace doctor {
namespace {

constexpr size_t longest_line = 4096;

// Passes the job's standard error on as it comes, but for the receipts.
class StderrRelay {
public:
    void take(std::string_view block)
    {
        std::string passed;
        while (!block.empty()) {
            const std::string_view piece = block.substr(0, std::min(block.find('\n'), block.size() - 1) + 1);
            block.remove_prefix(piece.size());
            held_ += piece;
            line_ += piece.substr(0, longest_line - line_.size());
            const bool is_whole = piece.back() == '\n';
            const bool is_receipt = held_.size() < longest_line && contains(held_, receipt_line);
            if (is_receipt && is_whole) {
                add_unique(receipts, trim(between(held_, receipt_line, "")));
                held_.clear();
            } else if (!is_receipt && !starts_with(receipt_line, held_)) {
                passed += held_;
                held_.clear();
            }
            if (is_whole) {
                transcript.add(line_);
                line_.clear();
            }
        }
        write_all(STDERR_FILENO, passed);
    }

    void finish()
    {
        write_all(STDERR_FILENO, held_);
        transcript.add(line_);
    }

    Transcript transcript;
    Strings receipts;

private:
    std::string held_; // may turn out to be a receipt
    std::string line_;
};

std::string why_not_loaded(const Strings &line, const Facts &facts, const Install &install, const Ending &ending)
{
    for (const char *name : {"pml_doctor_enable", "mca_base_component_path", "mca_base_component_disable_dlopen"}) {
        const Setting *setting = find_mca(facts, name);
        if (setting != nullptr &&
            (setting->origin == Origin::command_line || setting->origin == Origin::override_file)) {
            return (setting->file.empty() ? "the launch line" : setting->file) + " sets " + name + "=" +
                   shorten(setting->value, 200) + ", which beats the value that the doctor needs";
        }
    }
    if (!component_list(facts, "hook").allows("doctor") && !component_list(facts, "pml").allows("doctor")) {
        return "hook=" + variable_value(facts, "hook") + " and pml=" + variable_value(facts, "pml") + " leave it out";
    }
    const std::string *exports = find_in(line, [](const std::string &word) { return starts_with(word, "--export="); });
    if (exports != nullptr && !contains(upper(*exports), "=ALL")) {
        return *exports + " keeps the doctor's variables from the ranks";
    }
    if (const std::string program = program_linked_to(line, {"libmpich.so", "libmpi.so.12", "libmpi_cray"});
        !program.empty()) {
        return program + " was built with MPICH or a relative of it, not with Open MPI";
    }
    if (ending.status != 0) {
        return "the job probably ended (status " + std::to_string(ending.status) + ") before any rank called MPI_Init";
    }
    return "the program never called MPI_Init of Open MPI " + install.version +
           ", or its ranks, on other hosts or in a container, lack the OMPI_MCA_ variables or cannot read " +
           (install.plugin_folder.empty() ? install.component_folder : install.plugin_folder);
}

void deliver(const Report &report)
{
    const Facts &facts = report.facts;
    for (const Finding &finding :
         variable_value(facts, "pml_doctor_report") == "never" ? Findings{} : report.findings) {
        write_all(STDERR_FILENO, render_finding(finding, variable_value(facts, "pml_doctor_site_note")));
    }
    const std::string pattern = variable_value(facts, "pml_doctor_output_dir");
    const std::string job = launch_variable({}, "SLURM_JOB_ID");
    const std::string folder = expand_folder(pattern, job.empty() ? "none" : job, launch_variable({}, "USER"));
    const std::string name =
        file_name_part(report.time + "-" + facts.host.name) + "-" + std::to_string(getpid()) + "-launch.json";
    if (const int error = pattern.empty() ? 0 : save_file(folder.c_str(), name.c_str(), report_to_json(report))) {
        complain("no report was saved in " + folder + " (pml_doctor_output_dir): " + error_text(error));
    }
}

struct Plugin {
    Install install;
    Dictionary variables;
    std::string problem; // why there is none
};

// The job runs in any case. If the launcher is another MPI's, the program may still use the Open MPI on PATH.
Plugin find_plugin(const std::string &launcher)
{
    Plugin plugin;
    for (const std::string &program : {launcher, std::string()}) {
        try {
            plugin.install = find_install(program);
            plugin.variables = plugin_variables(plugin.install);
            break;
        } catch (const std::runtime_error &error) {
            plugin.problem = plugin.problem.empty() ? error.what() : plugin.problem;
            plugin.install.ompi_info = "ompi_info";
        }
    }
    return plugin;
}

Ending run_and_explain(const Strings &line)
{
    Plugin plugin = find_plugin(line[0]);
    const Scratch receipts;
    plugin.variables[mca_variable("pml_doctor_enable")] = "1";
    plugin.variables[receipt_variable] = receipts.path.empty() ? "/dev/null" : receipts.path;
    StderrRelay relay;
    Ending ending = run_users_job(line, plugin.variables, [&](std::string_view block) { relay.take(block); });
    relay.finish();
    const auto happened = [&](const std::string &event) {
        return has(relay.receipts, event) || Machine().is_folder(receipts.path + "/" + event);
    };

    const bool loaded = happened("loaded");
    if (ending.status != 0) {
        if (const auto report = explain_failed_launch(line, plugin.install, relay.transcript, ending, loaded)) {
            deliver(*report);
            return ending;
        }
    }
    std::string expect = launch_variable(line, mca_variable("pml_doctor_expect"));
    if (!loaded && !relay.transcript.has_diagnosis && !find_program(line[0]).empty()) {
        const Facts facts = facts_before_launch(line, plugin.install);
        expect = variable_value(facts, "pml_doctor_expect");
        complain("no rank loaded the plugin: " +
                 (plugin.problem.empty() ? why_not_loaded(line, facts, plugin.install, ending) : plugin.problem) + ".");
    }
    if (ending.status == 0 && !tidy_value(expect).empty() && !happened("judged")) {
        complain("no rank judged pml_doctor_expect=" + shorten(expect, 200) + ", so the run counts as failed.");
        ending.status = has_findings;
    }
    return ending;
}

} // namespace

int run_launch(const Strings &line)
{
    const Ending ending = run_and_explain(line);
    if (ending.signal != 0) {
        die_by_signal(ending.signal);
    }
    return ending.status;
}

} // namespace doctor
