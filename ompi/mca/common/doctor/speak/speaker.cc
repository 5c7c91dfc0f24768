#include "speak/speaker.h"

#include "facts/queries.h"
#include "probes/probes.h"
#include "probes/settings.h"
#include "rules/engine.h"
#include "session.h"
#include "speak/bounded.h"
#include "speak/deliver.h"
#include "speak/election.h"
#include "support/ranges.h"
#include "watch/exchange.h"

#include <memory>

namespace doctor {
namespace {

constexpr double probe_patience = 2;
constexpr double census_patience = 5;

template <class Probe> void probe_bounded(Facts &facts, const char *what, double seconds, Probe probe)
{
    const auto copy = std::make_shared<Facts>(facts);
    if (run_bounded([copy, probe] { probe(*copy); }, seconds)) {
        facts = std::move(*copy);
    } else {
        facts.not_checked.emplace_back(what);
    }
}

std::string members_of(const Election &election)
{
    RankSet ranks;
    ranks.add(session().facts.job.rank);
    for (const int rank : session().local_ranks) {
        if (election.is_member(rank)) {
            ranks.add(rank);
        }
    }
    return ranks.text();
}

// The first odd host knows best why the job fails, so it speaks at once and even the first host gives way.
bool should_hold_back(const Facts &facts)
{
    return !session().standing.first_odd && facts.job.size != 1;
}

bool first_odd_host_speaks(const Facts &facts)
{
    const std::string own = outcome_of(describe_self(facts));
    return host_position() == 0 && any_in(facts.groups, [&](const Peer &group) {
               return !group.pml.empty() && outcome_of(group) != own && !has(group.hosts, facts.host.name);
           });
}

} // namespace

void gather_costly_facts(Facts &facts, bool is_wrong)
{
    const Session &state = session();
    // PMIx answers through a thread, which the copy of a crashed process does not have.
    if (state.exchanged && is_wrong && !in_crash_mode()) {
        const bool first_host_fails = host_position() == 0 && facts.failure.kind != FailureKind::none;
        const bool census = state.standing.first_odd || first_host_fails ||
                            (host_position() == 0 && state.options.report == DOCTOR_ALWAYS);
        probe_bounded(facts, "the other ranks", census_patience,
                      [ranks = state.local_ranks, own = state.digest, census](Facts &f) {
                          read_more_peers(ranks, own, census, f);
                      });
    }
    probe_bounded(facts, "this host's devices and limits", probe_patience, [](Facts &f) {
        const Machine machine;
        make_room_for_descriptors();
        probe_interfaces(f);
        probe_host(machine, f);
        probe_rdma(machine, f);
        probe_ancestors(machine, f);
    });
    if (is_wrong) {
        probe_bounded(facts, "the files that did not load", probe_patience, [](Facts &f) {
            make_room_for_descriptors();
            trace_to_launcher_files(Machine(), f);
            probe_files(Machine(), f);
        });
    }
}

bool speak(Facts facts, const Election &election, Urgency urgency, bool is_wrong)
{
    facts.job.ranks = members_of(election);
    gather_costly_facts(facts, is_wrong);
    Findings findings = diagnose(facts, session().options.ignore);
    if (error_was_printed()) {
        // The failure has been explained, and this is what follows from it.
        findings.erase(std::remove_if(findings.begin(), findings.end(),
                                      [](const Finding &f) { return f.code == "cause-unknown"; }),
                       findings.end());
    }
    const bool has_error = has_severity(findings, Severity::error);
    if (facts.phase == Phase::running && facts.failure.kind != FailureKind::none && !has_error) {
        return false;
    }
    save_report(findings, facts);
    if (has_error && !in_crash_mode() && should_hold_back(facts)) {
        hold_back();
        sleep_for(first_odd_host_speaks(facts) ? 2.25 : 0);
    }
    print_findings(findings, facts, urgency == Urgency::job_goes_on && !has_error);
    print_selection(facts);
    return has_error;
}

void consult(const Facts &facts, const Findings &first_sight, Urgency urgency, bool is_wrong)
{
    const Failure &failure = facts.failure;
    std::string symptom = std::to_string(static_cast<int>(facts.phase)) +
                          std::to_string(static_cast<int>(failure.kind)) + name_of(failure.step) + failure.framework +
                          failure.component + outcome_of(describe_self(facts));
    for (const Finding &finding : first_sight) {
        symptom +=
            finding.severity == Severity::note && facts.phase != Phase::running ? "" : finding.code + finding.subject;
    }
    const Election election(hash_text(symptom));
    if (election.won()) {
        if (on_init_thread() || facts.phase == Phase::ready) {
            compare_with_first_rank();
        }
        election.await_members(urgency != Urgency::about_to_abort || facts.phase == Phase::running);
        speak(facts, election, urgency, is_wrong);
        election.finish();
    } else if (urgency == Urgency::about_to_abort || has_severity(first_sight, Severity::error)) {
        election.await_finish();
    }
}

} // namespace doctor
