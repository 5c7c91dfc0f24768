#include "rules/engine.h"

#include "report/wording.h"
#include "rules/catalog.h"

namespace doctor {
namespace {

std::list<Diagnosis> apply_rules(const Facts &facts, Strings &broken)
{
    std::list<Diagnosis> all;
    for (const Family *const *family = families; *family != nullptr; family++) {
        for (size_t i = 0; i < (*family)->rule_count; i++) {
            const Rule &rule = (*family)->rules[i];
            try {
                Diagnoses out;
                rule.apply(facts, out);
                for (Diagnosis &diagnosis : out.all) {
                    diagnosis.code = rule.code;
                }
                all.splice(all.end(), out.all);
            } catch (const std::exception &) {
                broken.emplace_back(rule.code);
            }
        }
    }
    return all;
}

bool outranks(const Diagnosis &a, const Diagnosis &b)
{
    return a.severity != b.severity ? a.severity > b.severity : a.depth > b.depth;
}

bool explains(const Diagnosis &cause, const Diagnosis &other)
{
    // Two errors with real causes are two faults. An error that only describes gives way to one that explains.
    const bool both_errors = cause.severity == Severity::error && other.severity == Severity::error;
    return (both_errors && other.depth < Depth::cause && cause.depth > other.depth) ||
           (cause.severity >= other.severity && has(cause.consequences, other.code)) || cause.subject == other.subject;
}

void fold(std::list<Diagnosis> &all)
{
    all.sort(outranks);
    for (auto cause = all.begin(); cause != all.end(); ++cause) {
        for (auto other = all.begin(); other != all.end();) {
            const bool folded = other != cause && explains(*cause, *other);
            other = folded ? all.erase(other) : std::next(other);
        }
    }
}

} // namespace

Findings diagnose(const Facts &facts, const Strings &ignored, Severity least)
{
    Strings broken;
    std::list<Diagnosis> all = apply_rules(facts, broken);
    // An ignored error makes way for the next best account of the failure. An ignored warning takes its
    // consequences with it.
    all.remove_if([&](const Diagnosis &d) { return d.severity == Severity::error && has(ignored, d.code); });
    fold(all);

    Findings findings;
    for (const Diagnosis &diagnosis : all) {
        if (diagnosis.severity < least || has(ignored, diagnosis.code)) {
            continue;
        }
        findings.push_back(put_into_words(diagnosis, facts));
    }
    if (!broken.empty() && !findings.empty()) {
        findings.front().evidence.push_back("could not check " + join_some(broken, 4));
    }
    return findings;
}

} // namespace doctor
