// Settings that one series honours and the other passes over.
#include "rules/rule.h"

namespace doctor::rules {

void variable_of_other_series(const Facts &facts, Diagnoses &out)
{
    const bool has_smsc = series_of(facts).has_smsc;
    const Setting *setting = find_mca(facts, has_smsc ? "btl_vader_single_copy_mechanism" : "smsc");
    setting = setting == nullptr && has_smsc ? find_mca(facts, "btl_sm_single_copy_mechanism") : setting;
    // Scripts that serve both series set both.
    if (setting == nullptr || find_mca(facts, has_smsc ? "smsc" : "btl_vader_single_copy_mechanism") != nullptr) {
        return;
    }
    const bool matters = facts.phase == Phase::survey || (started(shm_btl(facts)) && pml_is(facts, "ob1"));
    // Images and modules set it for whatever Open MPI they meet. That costs nothing while single copy works.
    const Severity severity = matters ? cost_of_no_effect(facts, *setting, out) : Severity::note;
    Diagnosis &d = out.add(severity, setting->name).job_wide();
    d.with({{"name", short_name(setting->name)}, {"version", facts.job.open_mpi}}).cite(setting);
    const bool turns_off = is_one_of(setting->value, {"none", "emulated"}) || starts_with(setting->value, "^");
    Remedy &remedy = d.fix("translate");
    if (has_smsc) {
        remedy.mca("smsc", turns_off ? "^cma,knem,xpmem" : setting->value);
    } else {
        remedy.mca("btl_vader_single_copy_mechanism", turns_off ? "none" : setting->value);
    }
    if (setting->file.empty()) {
        remedy.unset(setting->name);
    }
}

} // namespace doctor::rules
