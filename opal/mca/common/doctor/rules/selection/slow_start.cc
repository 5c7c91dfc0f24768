// Candidates that take long and then lose cost every job that time.
#include "rules/rule.h"

namespace doctor::rules {

void slow_start(const Facts &facts, Diagnoses &out)
{
    constexpr double worth_mentioning = 50; // milliseconds
    if (failed(facts) || winner(facts, "pml") == nullptr) {
        return;
    }
    std::map<std::string, NameList> lists;
    Strings slow;
    double total = 0;
    for (const Candidate &candidate : facts.candidates) {
        const bool unused =
            candidate.framework == "btl" ? !btl_carries_messages(facts, candidate) : !started(&candidate);
        if (is_one_of(candidate.framework, {"pml", "mtl", "btl"}) && unused &&
            candidate.milliseconds >= worth_mentioning) {
            NameList &list =
                lists.emplace(candidate.framework, component_list(facts, candidate.framework)).first->second;
            list = list.without(candidate.name);
            slow.push_back(label(candidate) + " " + std::to_string(static_cast<int>(candidate.milliseconds)) + " ms");
            total += candidate.milliseconds;
        }
    }
    if (slow.empty()) {
        return;
    }
    Diagnosis &d = out.add(Severity::note, "start")
                       .job_wide()
                       .with({{"total", static_cast<long long>(total)}, {"slow", join(slow)}});
    Remedy &remedy = d.evidence("times").fix("exclude-slow");
    for (const auto &[framework, list] : lists) {
        remedy.mca(framework, list.text());
    }
}

} // namespace doctor::rules
