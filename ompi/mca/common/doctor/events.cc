// The doctor's life, in the order in which Open MPI calls it.
#include "events.h"

#include "bridge/open_mpi.h"
#include "first_facts.h"
#include "session.h"
#include "speak/deliver.h"
#include "speak/examine.h"
#include "watch/candidates.h"
#include "watch/exchange.h"
#include "watch/frameworks.h"
#include "watch/patches.h"
#include "watch/signals.h"
#include "watch/taps.h"
#include "watch/timer.h"

#include <unistd.h>

namespace doctor {
namespace {

bool under_ompi_info()
{
    return is_one_of(program_invocation_short_name, {"ompi_info", "oshmem_info", "lt-ompi_info"});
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
        learn_place_in_job();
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
