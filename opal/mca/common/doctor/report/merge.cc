#include "report/merge.h"

namespace doctor {

void FindingMerger::add(const Finding &finding)
{
    const std::string key = finding.code + "\n" + finding.subject + "\n" + name_of(finding.severity);
    const auto [place, is_new] = index_.emplace(key, entries_.size());
    if (is_new) {
        entries_.push_back({finding, {}, {}});
    }
    Entry &entry = entries_[place->second];
    entry.ranks.add(RankSet::parse(before(finding.ranks, ",...")).value_or(RankSet{}));
    entry.hosts.insert(finding.hosts.begin(), finding.hosts.end());
}

Findings FindingMerger::merged() const
{
    Findings findings;
    for (const Entry &entry : entries_) {
        Finding &finding = findings.emplace_back(entry.first);
        finding.ranks = entry.ranks.text();
        finding.hosts.assign(entry.hosts.begin(), entry.hosts.end());
    }
    std::stable_sort(findings.begin(), findings.end(),
                     [](const Finding &a, const Finding &b) { return a.severity > b.severity; });
    return findings;
}

} // namespace doctor
