// The doctor's life, in the order in which Open MPI calls it.
#include "events.h"

#include "bridge/open_mpi.h"
#include "facts/queries.h"
#include "probes/probes.h"
#include "probes/settings.h"
#include "report/save.h"
#include "report/topics.h"
#include "session.h"
#include "speak/deliver.h"
#include "speak/examine.h"
#include "support/ranges.h"
#include "watch/candidates.h"
#include "watch/exchange.h"
#include "watch/frameworks.h"
#include "watch/patches.h"
#include "watch/signals.h"
#include "watch/taps.h"
#include "watch/timer.h"

#include <memory>
#include <unistd.h>

namespace doctor {
namespace {

std::string text_of(const char *text)
{
    return text != nullptr ? text : "";
}

bool under_ompi_info()
{
    return is_one_of(program_invocation_short_name, {"ompi_info", "oshmem_info", "lt-ompi_info"});
}

void report_bad_value(const char *name, const char *value, const char *valid)
{
    say_once_per_job(std::string(name) + "=\"" + value + "\" is not valid, and is ignored. Valid values: " + valid +
                     ".");
}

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

// Called again once the launcher has named the job.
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
    tm utc{};
    char stamp[32];
    clock_gettime(CLOCK_REALTIME, &time);
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time.tv_sec, &utc));
    state.start_time = stamp;
    state.report_stem.assign(replace_all(replace_all(stamp, ":", ""), "-", ""))
        << "-" << file_name_part(job.id) << "-" << file_name_part(state.facts.host.name) << "-"
        << static_cast<unsigned long long>(getpid()) << "." << static_cast<unsigned long long>(time.tv_nsec);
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

bool fits_this_open_mpi()
{
    const char *built_for = doctor_misfit();
    if (built_for == nullptr) {
        return true;
    }
    const std::string expect = text_of(doctor_register_variables()->expect);
    say_once_per_job(std::string("this plugin was built for ") + built_for + " and stays off under this Open MPI " +
                     doctor_running_version() +
                     (expect.empty() ? "." : ", so pml_doctor_expect cannot be judged: stopping."));
    if (!expect.empty() && !under_ompi_info()) {
        _exit(1);
    }
    return false;
}

void start_watching()
{
    Session &state = session();
    gather_first_facts();
    name_places("");
    state.init_thread = pthread_self();
    state.initialising = true;
    state.watching = true;
    begin_activity(Step::launcher, "", no_candidate);
    leave_receipt("loaded");
    watch_frameworks();
    tap_open_mpi_logs();
    tap_show_help();
    guard_against_crashes();
    start_timer();
}

void stop_initialising()
{
    session().initialising = false;
    session().activity = {};
    undo_patches(Lifetime::init);
    settle_crash_guard();
}

// On 5.0 the hook opens only after the launcher has been reached. The backtrace framework opens before, and
// unlike its registration, only when MPI really starts.
int open_backtrace(int /*tag*/, int (*original)(int), int flags)
{
    doctor_on_open();
    return original != nullptr ? original(flags)
                               : doctor_open_components(doctor_find_framework("backtrace").handle, flags);
}

void take_survey()
{
    gather_first_facts();
    session().facts.phase = Phase::survey;
    survey_frameworks();
    examine_survey();
}

} // namespace
} // namespace doctor

using namespace doctor;

void doctor_on_register(const char *framework)
{
    doctor_register_variables();
    guarded([&] {
        doctor_take_bad_values(report_bad_value);
        if (!doctor_is_enabled()) {
            return;
        }
        if (under_ompi_info()) {
            if (std::string_view(framework) == "pml" && fits_this_open_mpi()) {
                take_survey();
            }
        } else if (std::string_view(framework) == "backtrace" && doctor_misfit() == nullptr) {
            Interposer<int(int)>::wrap_once(doctor_find_framework("backtrace").open_slot, 0, open_backtrace, true);
        }
    });
}

bool doctor_on_open(void)
{
    if (!doctor_is_enabled()) {
        return false;
    }
    const bool was_watching = session().watching;
    guarded([&] {
        if (!was_watching && fits_this_open_mpi()) {
            start_watching();
        }
    });
    if (!was_watching) {
        examine_before_launcher();
    }
    return session().watching;
}

void doctor_on_launcher_reached(void)
{
    guarded([] {
        Session &state = session();
        if (!state.local_ranks.empty()) {
            return;
        }
        state.activity = {};
        tap_show_help();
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
    });
}

void doctor_on_last_bid(bool some_pml_bid)
{
    guarded([&] { record_own_bid(some_pml_bid); });
    if (!some_pml_bid) {
        fail({FailureKind::init_failed, Step::select, "pml"});
    }
}

void doctor_on_pml_selected(void)
{
    guarded([] {
        if (session().initialising) {
            watch_add_procs();
            settle_selection();
            publish_to_peers();
        }
    });
}

void doctor_on_init_end(void)
{
    if (!session().initialising) {
        return;
    }
    guarded([] {
        stop_initialising();
        session().facts.phase = Phase::ready;
        match_settings();
    });
    examine_ready();
    guarded([] {
        session().facts.phase = Phase::running;
        tap_late_errors();
        watch_first_connections();
    });
}

void doctor_on_init_error(void)
{
    fail_init("", "");
}

void doctor_on_close(void)
{
    guarded([] {
        if (session().watching.exchange(false)) {
            stop_initialising();
            stop_timer();
            undo_patches(Lifetime::session);
            drop_crash_guard();
        }
    });
}
