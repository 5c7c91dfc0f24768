// libfabric's psm3 provider offers itself for any verbs card, and finds out only on opening an endpoint that it
// cannot drive it (libfabric 2.1.0, prov/psm3/src/psmx3_trx_ctxt.c and psm3/hal_verbs/verbs_ep.c).
#include "rules/hardware.h"

namespace doctor::rules {

void psm3_unusable_card(const Facts &facts, Diagnoses &out)
{
    for (const Candidate *ofi : ofi_candidates(facts)) {
        const Quote said = opened_provider(facts, *ofi, "psm3") ? said_by(ofi, {"psm3_ep_open returns"}) : Quote{};
        if (!said) {
            continue;
        }
        Diagnosis &d = out.add(cost_of_losing(facts, *ofi), label(*ofi)).at_depth(Depth::root);
        d.with({{"component", label(*ofi)}}).quote(said);
        d.quote(said_by(ofi, {"OFI call fail"})).cite(find_setting(facts, "FI_PROVIDER"));
        const NameList others = NameList::parse(setting_value(facts, "FI_PROVIDER")).without("psm3");
        if (ofi->framework == "btl" || component_list(facts, "pml").allows("ob1")) {
            d.fix("drop").set("FI_PROVIDER", others.text());
        }
        if (memlock_is_low(facts)) {
            d.evidence("memlock", {{"limit", byte_size(facts.host.memlock.soft)}});
        }
        fix_by_leaving_card(d, facts, *ofi);
    }
}

} // namespace doctor::rules
