// Settings that one series honours and the other passes over.
#include "rules/rule.h"

namespace doctor::rules {

void variable_of_other_series(const Facts &facts, Diagnoses &out)
{
    const bool is_5 = is_series_5(facts);
    const Setting *setting = find_mca(facts, is_5 ? "btl_vader_single_copy_mechanism" : "smsc");
    setting = setting == nullptr && is_5 ? find_mca(facts, "btl_sm_single_copy_mechanism") : setting;
    // Scripts that serve both series set both.
    if (setting == nullptr || find_mca(facts, is_5 ? "smsc" : "btl_vader_single_copy_mechanism") != nullptr) {
        return;
    }
    const bool matters = facts.phase == Phase::survey || (started(shm_btl(facts)) && pml_is(facts, "ob1"));
    Diagnosis &d = out.add(matters ? Severity::warning : Severity::note, setting->name).job_wide();
    d.with({{"name", short_name(setting->name)}, {"version", facts.job.open_mpi}}).cite(setting);
    const bool turns_off = is_one_of(setting->value, {"none", "emulated"}) || starts_with(setting->value, "^");
    Remedy &remedy = d.fix("translate");
    if (is_5) {
        remedy.mca("smsc", turns_off ? "^cma,knem,xpmem" : setting->value);
    } else {
        remedy.mca("btl_vader_single_copy_mechanism", turns_off ? "none" : setting->value);
    }
    if (setting->file.empty()) {
        remedy.unset(setting->name);
    }
}

} // namespace doctor::rules
