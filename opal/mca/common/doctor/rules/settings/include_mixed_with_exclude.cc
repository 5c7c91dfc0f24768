// "self,vader,^tcp" or "^tcp,^openib": only one caret is allowed, and only in front.
#include "rules/rule.h"
#include "rules/settings/lists.h"

namespace doctor::rules {

void include_mixed_with_exclude(const Facts &facts, Diagnoses &out)
{
    for (const Setting *setting : list_settings(facts)) {
        const std::string framework = short_name(setting->name);
        const NameList list = NameList::parse(setting->value);
        if (!contains(join(list.names), "^")) {
            continue;
        }
        // What is not included is excluded anyway.
        NameList mended{list.excludes, {}};
        for (const std::string &name : list.names) {
            if (list.excludes) {
                add_unique(mended.names, trim(name, "^ "));
            } else if (contains(name, "^")) {
                break;
            } else {
                add_unique(mended.names, name);
            }
        }
        Diagnosis &d = out.add(cost_of_rejected_list(facts, framework), framework + " list").job_wide();
        d.with({{"framework", framework}}).cite(setting);
        fix_by_changing(d, *setting, mended.text());
    }
}

} // namespace doctor::rules
