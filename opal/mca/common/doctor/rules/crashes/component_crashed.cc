// A fatal signal while MPI starts, or later in code that only a transport library can be blamed for.
#include "rules/rule.h"

#include <csignal>

namespace doctor::rules {

static bool is_transport_file(const std::string &file)
{
    return starts_with_any(file, {"mca_btl_", "mca_mtl_", "libuct", "libucs", "libucp", "libfabric", "libpsm",
                                  "libibverbs", "libmlx", "libhcoll", "libucc"});
}

static const Candidate *candidate_on_stack(const Facts &facts)
{
    for (const std::string &frame : facts.failure.frames) {
        const Candidate *candidate = find_in(facts.candidates, [&](const Candidate &c) {
            return (!c.file.empty() && starts_with(frame, before(base_name(c.file), ".so") + ".")) ||
                   (c.framework == "coll" && starts_with(frame, "lib" + c.name + ".") && is_transport_file(frame));
        });
        if (candidate != nullptr) {
            return candidate;
        }
    }
    return nullptr;
}

// A bad buffer from the application also crashes inside MPI, but by SIGSEGV at the buffer's address.
static bool late_crash_is_ours(const Facts &facts)
{
    const Failure &failure = facts.failure;
    const LogLine *line = gravest(facts.late_log);
    const bool in_transport = !failure.frames.empty() && is_transport_file(failure.frames[0]);
    return (line != nullptr && line->level == Level::fatal && !program_or_peer_is_to_blame(facts)) ||
           (in_transport && (failure.signal == SIGILL || failure.signal == SIGFPE));
}

void component_crashed(const Facts &facts, Diagnoses &out)
{
    const Failure &failure = facts.failure;
    const bool is_late = failure.step == Step::run;
    if (failure.kind != FailureKind::crash || (is_late && !late_crash_is_ours(facts))) {
        return;
    }
    const Candidate *candidate = find_candidate(facts, failure.framework, failure.component);
    candidate = candidate != nullptr ? candidate : (is_late ? winner(facts, "pml") : candidate_on_stack(facts));
    Diagnosis &d =
        out.add(Severity::error, candidate != nullptr ? label(*candidate) : "crash").at_depth(Depth::symptom);
    d.with({{"signal", signal_name(failure.signal)}, step_word(failure.step), {"frames", join(failure.frames, " < ")}});
    if (candidate == nullptr) {
        d.headline("nameless").evidence("frames");
        d.fix("search");
        return;
    }
    d.with({{"component", label(*candidate)}}).evidence("frames");
    d.quote(is_late ? Quote{nullptr, gravest(facts.late_log)} : Quote{candidate, gravest(candidate->log)});
    if (!candidate->provider.empty()) {
        d.evidence("provider", {{"provider", candidate->provider}});
    }
    if (label(*candidate) == "btl ofi" && failure.step == Step::init) {
        if (version_below(facts.job.open_mpi, "4.1.5") && failure.signal == SIGSEGV) {
            d.evidence("known-btl-ofi", {{"version", facts.job.open_mpi}});
        }
        if (contains(candidate->provider, "psm2")) {
            d.evidence("second-context");
        }
    }
    if (facts.host.descriptors.soft >= 0 && facts.host.descriptors.soft < 256) {
        d.evidence("descriptors", {{"limit", facts.host.descriptors.soft}});
    }
    if (candidate->framework == "btl" && series_of(facts).btls_start_first) {
        d.evidence("btls-start-first");
    }
    fix_by_excluding(d, facts, *candidate);
    d.fix("report");
}

} // namespace doctor::rules
