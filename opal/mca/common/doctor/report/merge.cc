#include "report/merge.h"

namespace doctor {

void FindingMerger::add(const Finding &finding)
{
    const std::string key = finding.code + "\n" + finding.subject + "\n" + name_of(finding.severity);
    const auto [place, is_new] = index_.emplace(key, entries_.size());
    if (is_new) {
        entries_.push_back({finding, {}, {}, {}});
    }
    Entry &entry = entries_[place->second];
    entry.ranks.add(RankSet::parse(before(finding.ranks, ",...")).value_or(RankSet{}));
    entry.hosts.insert(finding.hosts.begin(), finding.hosts.end());
    const Strings &at_fault = finding.at_fault ? *finding.at_fault : finding.hosts;
    entry.at_fault.insert(at_fault.begin(), at_fault.end());
    if (entry.first.site_advice.empty()) {
        entry.first.site_advice = finding.site_advice;
    }
}

Findings FindingMerger::merged() const
{
    Findings findings;
    for (const Entry &entry : entries_) {
        Finding &finding = findings.emplace_back(entry.first);
        finding.ranks = entry.ranks.text();
        finding.hosts.assign(entry.hosts.begin(), entry.hosts.end());
        finding.at_fault.reset();
        if (entry.at_fault != entry.hosts) {
            finding.at_fault.emplace(entry.at_fault.begin(), entry.at_fault.end());
        }
    }
    std::stable_sort(findings.begin(), findings.end(),
                     [](const Finding &a, const Finding &b) { return a.severity > b.severity; });
    return findings;
}

} // namespace doctor
