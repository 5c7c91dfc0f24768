// The folder for shared memory is too small, full or not writable.
#include "rules/memory/peers.h"
#include "rules/rule.h"

#include <csignal>

namespace doctor::rules {

void shm_unusable(const Facts &facts, Diagnoses &out)
{
    const Failure &failure = facts.failure;
    const Candidate *btl = shm_btl(facts);
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const Folder &folder = facts.host.shm_backing.path.empty() ? facts.host.shm : facts.host.shm_backing;
    const bool ran_out = failure.kind == FailureKind::crash && failure.signal == SIGBUS &&
                         contains_any(failure.mapping, {"_segment.", "ucx_shm", "/osc_"});
    Quote said = said_by(btl, {"target full", "No space left", "Read-only file system"});
    if (!said && btl != nullptr && btl->fate == Fate::declined &&
        find_mca(facts, "btl_" + btl->name + "_backing_directory") != nullptr) {
        said = {btl, gravest(btl->log)};
    }
    const Choices ucx_symptoms = {"Not enough memory to write", "No space left", "Read-only file system"};
    const bool is_tight = !facts.host.shm.error.empty() || (facts.host.shm.free >= 0 && facts.host.shm.free < 16 << 20);
    const Quote vague = is_tight ? said_by(ucx, {"mm_iface", "shm_open", "'posix' is not available"}) : Quote{};
    const Quote ucx_said = said_by(ucx, ucx_symptoms)
                               ? said_by(ucx, ucx_symptoms)
                               : (vague ? vague : said_late(facts, {"Not enough memory to write"}));
    const bool is_ucx = ran_out ? pml_is(facts, "ucx")
                                : ucx_said && (dropped_out(ucx) || failed(facts)) &&
                                      (!said || cost_of_losing(facts, *ucx) >= cost_of_losing(facts, *btl));
    const bool lacks_folder = dropped_out(btl) && !facts.host.shm_backing.error.empty();
    const Candidate *candidate = is_ucx ? ucx : btl;
    if ((!ran_out && !said && !is_ucx && !lacks_folder) || candidate == nullptr) {
        return;
    }
    const Folder &place = is_ucx ? facts.host.shm : folder;
    const Severity severity = ran_out ? Severity::error : cost_of_losing(facts, *candidate);
    Diagnosis &d = out.add(severity, label(*candidate)).at_depth(Depth::root);
    d.headline(ran_out ? "crash" : (severity == Severity::error ? "fatal" : "slow"));
    d.with({{"folder", place.path},
            {"size", byte_size(place.size)},
            {"free", byte_size(place.free)},
            {"error", place.error},
            {"file", failure.mapping}});
    d.evidence(place.error.empty() ? "space" : "unwritable");
    if (ran_out) {
        d.evidence("sigbus");
    } else {
        d.quote(is_ucx ? ucx_said : said);
    }
    d.cite(is_ucx ? nullptr : find_mca(facts, "btl_" + candidate->name + "_backing_directory"));

    if (place.path == "/dev/shm") {
        d.fix("enlarge");
    }
    if (is_ucx) {
        d.fix("sysv").set("UCX_TLS", ucx_list_without(facts, {"posix"}, "sysv"));
        return;
    }
    const std::string temporary = setting_value(facts, "TMPDIR");
    const std::string other = place.path != "/dev/shm"
                                  ? "/dev/shm"
                                  : (temporary.empty() || starts_with(temporary, "/dev/shm") ? "/tmp" : temporary);
    d.fix("elsewhere", {{"other", other}}).mca("btl_" + candidate->name + "_backing_directory", other);
}

} // namespace doctor::rules
