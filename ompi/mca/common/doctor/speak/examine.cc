#include "speak/examine.h"

#include "facts/expectation.h"
#include "facts/queries.h"
#include "probes/probes.h"
#include "rules/engine.h"
#include "session.h"
#include "speak/deliver.h"
#include "speak/speaker.h"
#include "watch/frameworks.h"

namespace doctor {
namespace {

constexpr int most_late_examinations = 12;

// Open MPI's logs may be written while the doctor itself calls Open MPI.
thread_local bool examining = false;

template <class Work> void examination(Work work) noexcept
{
    if (examining || !session().watching) {
        return;
    }
    const int saved_errno = errno;
    examining = true;
    try {
        // Facts with gaps would give wrong diagnoses.
        if (!session().facts_were_lost) {
            work();
        }
    } catch (const std::bad_alloc &) {
        session().facts_were_lost = true;
    } catch (const std::exception &) { // The job matters more than the diagnosis.
    }
    if (session().facts_were_lost) {
        say_out_of_memory();
    }
    examining = false;
    errno = saved_errno;
}

Facts snapshot()
{
    const Lock lock(session().lock);
    return session().facts;
}

// Lays a failure to the step that is under way, unless it names one itself.
void add_failure(Failure failure, Facts &facts)
{
    const Activity &activity = session().activity;
    if (failure.step == Step::none) {
        failure.step = session().initialising ? activity.step : Step::run;
        failure.framework = activity.framework.view();
        failure.component = activity.component.view();
        const Candidate *loading =
            activity.file != nullptr ? find_candidate(facts, failure.framework, failure.component) : nullptr;
        failure.what = loading != nullptr ? loading->file : failure.what;
    } else if (failure.step == Step::add_procs) {
        failure.component = winner_name(facts, "pml");
    }
    for (Candidate &candidate : facts.candidates) {
        if (failure.kind == FailureKind::crash && candidate.framework == failure.framework &&
            candidate.name == failure.component) {
            candidate.fate = Fate::crashed;
        }
    }
    facts.failure = std::move(failure);
}

Findings at_first_sight(const Facts &facts)
{
    const Options &options = session().options;
    return diagnose(facts, options.ignore, options.report == DOCTOR_ALWAYS ? Severity::note : Severity::warning);
}

} // namespace

void fail(Failure failure) noexcept
{
    examination([&] {
        std::unique_lock lock(session().lock);
        if (session().facts.failure.kind != FailureKind::none) {
            return;
        }
        if (on_init_thread()) {
            match_settings();
        }
        Facts facts = session().facts;
        add_failure(std::move(failure), facts);
        probe_process(Machine(), facts);
        session().facts.failure = facts.failure;
        const Findings first_sight = at_first_sight(facts);
        if (facts.phase != Phase::running) {
            set_results(first_sight, facts);
        }
        lock.unlock();
        // An error in a call's arguments is the application's own, and its abort must not be held up.
        if (facts.phase != Phase::running || has_severity(first_sight, Severity::error)) {
            consult(facts, first_sight, Urgency::about_to_abort, true);
        }
    });
}

void fail_init(const std::string &what, const std::string &error) noexcept
{
    examination([&] {
        const Lock lock(session().lock);
        // The name of the component that was loaded last says nothing about why its framework failed.
        session().activity.component.assign("");
    });
    try {
        fail({FailureKind::init_failed, Step::none, "", "", what, error});
    } catch (const std::exception &) { // The job matters more than the diagnosis.
    }
}

bool expectation_is_met() noexcept
{
    bool met = session().facts.job.expect.empty();
    if (met) {
        return true;
    }
    examination([&] {
        Facts facts = snapshot();
        leave_receipt("judged");
        met = unmet_expectations(facts).empty();
        if (!met) {
            facts.failure = {FailureKind::init_failed, Step::none, "", "", "pml_doctor_expect"};
            guarded([&] { session().facts.failure = facts.failure; });
            consult(facts, at_first_sight(facts), Urgency::about_to_abort, true);
        }
    });
    return met;
}

void examine_before_launcher() noexcept
{
    constexpr std::string_view initial_user_namespace = "4026531837";
    if (session().facts.host.identity.user_namespace == initial_user_namespace) {
        return;
    }
    examination([] {
        guarded([] { probe_launcher_user(Machine(), session().facts); });
        const Facts facts = snapshot();
        const bool has_other_id = facts.job.launcher_uid >= 0 && facts.job.launcher_uid != facts.host.identity.uid;
        if (const Findings first_sight = has_other_id ? at_first_sight(facts) : Findings{};
            has_severity(first_sight, Severity::error)) {
            consult(facts, first_sight, Urgency::about_to_abort, true);
        }
    });
}

void examine_odd_host() noexcept
{
    if (!session().standing.first_odd) {
        return;
    }
    examination([] {
        guarded(match_settings);
        Facts facts = snapshot();
        facts.phase = Phase::ready;
        consult(facts, at_first_sight(facts), Urgency::job_goes_on, true);
    });
}

void examine_ready() noexcept
{
    examination([] {
        const Session &state = session();
        std::unique_lock lock(session().lock);
        const Findings first_sight = at_first_sight(state.facts);
        set_results(first_sight, state.facts);
        const bool is_wrong = !first_sight.empty() || state.standing.first_odd || state.options.report == DOCTOR_ALWAYS;
        if (is_wrong || (state.options.save_healthy && !state.options.output_dir.empty())) {
            const Facts facts = state.facts;
            lock.unlock();
            consult(facts, first_sight, Urgency::job_goes_on, is_wrong);
        }
    });
}

void examine_late_line() noexcept
{
    static std::atomic<int> count{0};
    if (session().initialising || count >= most_late_examinations) {
        return;
    }
    examination([] {
        count++;
        const Facts facts = snapshot();
        // Only what the late lines add is news. A note is enough: it is a suspicion that the costly facts settle.
        const Findings first_sight = diagnose(facts, session().options.ignore);
        Facts earlier = facts;
        earlier.late_log.clear();
        const Findings known = diagnose(earlier, session().options.ignore);
        const bool has_news = any_in(first_sight, [&](const Finding &finding) {
            return !any_in(known, [&](const Finding &old) {
                return old.code == finding.code && old.severity == finding.severity;
            });
        });
        if (has_news && facts.failure.kind == FailureKind::none) {
            consult(facts, first_sight, Urgency::hanging, true);
        }
    });
}

void examine_stall(Failure failure, const std::vector<Connection> &unanswered) noexcept
{
    examination([&] {
        std::unique_lock lock(session().lock);
        if (session().facts.failure.kind != FailureKind::none) {
            return;
        }
        Facts facts = session().facts;
        add_failure(std::move(failure), facts);
        lock.unlock();
        facts.host.unanswered = unanswered;
        consult(facts, at_first_sight(facts), Urgency::hanging, true);
    });
}

bool examine_crash(Failure failure, const Election &election)
{
    examining = true;
    Facts facts = session().facts;
    add_failure(std::move(failure), facts);
    return speak(facts, election, Urgency::about_to_abort, true);
}

void examine_survey()
{
    Facts &facts = session().facts;
    gather_costly_facts(facts, true);
    const Findings findings = diagnose(facts, session().options.ignore);
    set_results(findings, facts);
    save_report(findings, facts);
}

} // namespace doctor
