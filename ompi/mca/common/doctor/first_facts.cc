#include "first_facts.h"

#include "bridge/open_mpi.h"
#include "facts/queries.h"
#include "probes/probes.h"
#include "probes/settings.h"
#include "report/save.h"
#include "report/topics.h"
#include "session.h"
#include "speak/deliver.h"
#include "support/ranges.h"
#include "watch/frameworks.h"

#include <memory>
#include <unistd.h>

namespace doctor {
namespace {

void read_options()
{
    const doctor_variables &variables = *doctor_register_variables();
    Options &options = session().options;
    options = {variables.mtl_enable,
               variables.syslog,
               variables.report,
               variables.timeout,
               variables.save == DOCTOR_ALWAYS,
               "",
               {},
               std::string(trim(text_of(variables.site_note)))};
    for (const std::string &code : split(lower(tidy_value(text_of(variables.ignore))), ", ")) {
        options.ignore.push_back(code);
        if (!find_topic(code)) {
            report_bad_value("pml_doctor_ignore", code.c_str(), "the codes that `ompi_doctor explain` lists");
        }
    }
    // Open MPI reads any text as a number, and most texts as 0.
    const std::string timeout = setting_value(session().facts, mca_variable("pml_doctor_timeout"));
    if (!timeout.empty() && !to_number(trim(timeout))) {
        report_bad_value("pml_doctor_timeout", timeout.c_str(), DOCTOR_VALID_TIMEOUTS);
        options.timeout = DOCTOR_DEFAULT_TIMEOUT;
    }
    session().facts.job.expect = tidy_value(text_of(variables.expect));
}

// 5.0's mpirun reads the files itself, to spare the home folder a visit from every rank. So of the ranks
// only the first reads them at once, and any other when it has something to report.
Strings settings_files(Job &job)
{
    if (getenv("OPAL_USER_PARAMS_GIVEN") != nullptr && getenv("HOME") != nullptr) {
        job.launcher_files.push_back(text_of(getenv("HOME")) + "/.openmpi/mca-params.conf");
    }
    if (getenv("OPAL_SYS_PARAMS_GIVEN") != nullptr) {
        job.launcher_files.push_back(job.prefix + "/etc/openmpi-mca-params.conf");
    }
    Strings files = job.launcher_rank == 0 ? job.launcher_files : Strings{};
    for (const char *variable : {"mca_base_envar_file_prefix", "mca_base_param_files"}) {
        for (const std::string &path : split(registered_value(variable).value_or(""), ",:")) {
            add_unique(files, path);
        }
    }
    return files;
}

} // namespace

std::string text_of(const char *text)
{
    return text != nullptr ? text : "";
}

void report_bad_value(const char *name, const char *value, const char *valid)
{
    say_once_per_job(std::string(name) + "=\"" + value + "\" is not valid, and is ignored. Valid values: " + valid +
                     ".");
}

void gather_first_facts()
{
    Session &state = session();
    state.facts = {};
    state.activity = {};
    state.registered_names.clear();
    state.next_variable = 0;
    state.local_ranks.clear();
    state.exchanged = false;
    state.standing = {};
    state.facts_were_lost = false;

    Facts &facts = state.facts;
    const Machine machine;
    facts.job.open_mpi = doctor_running_version();
    facts.job.prefix = doctor_install_prefix();
    probe_launcher(environ, facts);
    probe_process(machine, facts);
    probe_settings(machine, environ, settings_files(facts.job),
                   registered_value("mca_base_override_param_file").value_or(""), facts);
    probe_loaded_libraries(facts);
    read_options();
}

void name_places(const std::string &launcher_job)
{
    Session &state = session();
    Job &job = state.facts.job;
    job.id = job.id.empty() ? launcher_job : job.id;
    const bool is_stranded = job.size < job.launcher_size && job.size <= 1;
    const char *folder = launcher_job.empty() || is_stranded ? getenv("PMIX_SERVER_TMPDIR") : doctor_job_folder();
    state.meeting_place.assign("");
    if (folder != nullptr) {
        state.meeting_place << folder << "/doctor." << hash_text(text_of(getenv("PMIX_NAMESPACE"))) % 100000 << ".";
    }

    const std::string pattern(trim(text_of(doctor_register_variables()->output_dir), " \t\r\"'"));
    if (pattern.empty()) {
        return;
    }
    const std::string user = getenv("USER") != nullptr ? getenv("USER") : std::to_string(getuid());
    std::string &output_dir = state.options.output_dir;
    output_dir = expand_folder(pattern, job.id.empty() ? "none" : job.id, user);
    // The program may change its folder before it fails.
    if (char here[PATH_MAX]; output_dir[0] != '/' && getcwd(here, sizeof here) != nullptr) {
        output_dir = here + ("/" + output_dir);
    }
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    state.start_time = time_stamp(time.tv_sec);
    state.report_stem.assign(replace_all(replace_all(state.start_time, ":", ""), "-", ""))
        << "-" << file_name_part(job.id) << "-" << file_name_part(state.facts.host.name) << "-"
        << static_cast<unsigned long long>(getpid()) << "." << static_cast<unsigned long long>(time.tv_nsec);
}

void learn_place_in_job()
{
    Session &state = session();
    Job &job = state.facts.job;
    char name[256] = "";
    doctor_read_rank(&job.rank, &job.size, name, sizeof name);
    job.ranks = std::to_string(job.rank);
    job.thread_multiple = doctor_wants_thread_multiple();
    const std::unique_ptr<char, decltype(&free)> local(doctor_local_ranks(), free);
    state.local_ranks = RankSet::parse(text_of(local.get())).value_or(RankSet{}).lowest(INT_MAX);
    if (state.local_ranks.empty()) {
        state.local_ranks = {job.rank};
    }
    job.local_size = static_cast<int>(state.local_ranks.size());
    state.trial_is_safe = job.local_size > 1 && is_local_leader() && single_copy_trial_is_safe();
    // Each process of a job that fell apart thinks itself rank 0.
    state.standing.like_first = job.size == 1 && job.launcher_rank > 0;
    name_places(name);
}

} // namespace doctor
