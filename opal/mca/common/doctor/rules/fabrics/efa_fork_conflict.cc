// The EFA provider refuses fork support together with huge pages, and aborts a process that forks without it
// (libfabric 2.1.0, prov/efa/src/efa_fork_support.c). It explains both aborts on stderr only.
#include "rules/hardware.h"

#include <csignal>

namespace doctor::rules {

void efa_fork_conflict(const Facts &facts, Diagnoses &out)
{
    const Setting *fork_support = find_in(facts.settings, [](const Setting &setting) {
        return is_one_of(setting.name, {"RDMAV_FORK_SAFE", "IBV_FORK_SAFE"}) ||
               (setting.name == "FI_EFA_FORK_SAFE" && is_switched_on(setting.value));
    });
    const Setting *safe_pages = find_setting(facts, "RDMAV_HUGEPAGES_SAFE");
    for (const Candidate *ofi : safe_pages != nullptr ? ofi_candidates(facts) : std::vector<const Candidate *>{}) {
        if (const Quote said = said_by(ofi, {"fork support and huge pages is not supported"})) {
            Diagnosis &d = out.add(cost_of_losing(facts, *ofi), label(*ofi)).at_depth(Depth::root);
            d.quote(said).cite(safe_pages).cite(fork_support).fix("no-huge-pages").unset(safe_pages->name);
            return;
        }
    }

    const Failure &failure = facts.failure;
    if (failure.kind != FailureKind::crash || failure.signal != SIGABRT || !crashed_through(facts, {"libfabric"})) {
        return;
    }
    const Setting *huge_pages = find_setting(facts, "FI_EFA_USE_HUGE_PAGE");
    if (failure.step != Step::run && fork_support != nullptr && huge_pages != nullptr &&
        is_switched_on(huge_pages->value)) {
        Diagnosis &d = out.add(Severity::error, "efa").at_depth(Depth::root);
        d.cite(huge_pages).cite(fork_support).fix("no-huge-pages").unset(huge_pages->name);
    } else if (failure.step == Step::run && fork_support == nullptr && starts_with(winning_provider(facts), "efa") &&
               !crashed_through(facts, {"libmpi", "libopen_mpi", "libopen-pal", "mca_"})) {
        Diagnosis &d = out.add(Severity::error, "efa").at_depth(Depth::root);
        d.headline("forked").evidence("outside").fix("fork-safe").set("FI_EFA_FORK_SAFE", "1");
    }
}

} // namespace doctor::rules
