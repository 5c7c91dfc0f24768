#include "report/diagnose.h"

#include "report/wording.h"
#include "rules/judge.h"

namespace doctor {

Assessment assess(const Facts &facts, const Strings &ignored, Severity least)
{
    const Judgement judgement = judge(facts, ignored);
    Assessment assessment{{}, judgement.needs};
    for (const Diagnosis &diagnosis : judgement.diagnoses) {
        if (diagnosis.severity >= least) {
            assessment.findings.push_back(put_into_words(diagnosis, facts));
        }
    }
    if (!judgement.broken_rules.empty() && !assessment.findings.empty()) {
        assessment.findings.front().evidence.push_back("could not check " + join_some(judgement.broken_rules, 4));
    }
    return assessment;
}

Findings diagnose(const Facts &facts, const Strings &ignored, Severity least)
{
    return assess(facts, ignored, least).findings;
}

} // namespace doctor
