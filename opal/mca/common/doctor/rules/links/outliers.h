// How both rules of this family name the hosts or links that stand out.
#pragma once

#include "facts/links.h"
#include "rules/rule.h"
#include "support/ranges.h"

#include <set>

namespace doctor::rules {

constexpr size_t most_links_cited = 4;

inline Diagnosis &name_outliers(Diagnosis &d, const Facts &facts, const Outliers &outliers)
{
    std::set<std::string> hosts(outliers.hosts.begin(), outliers.hosts.end());
    Strings others;
    for (const Link &link : outliers.others) {
        hosts.insert({link.from, link.to});
        others.push_back(describe(link));
    }
    d.ranks = "";
    d.hosts.assign(hosts.begin(), hosts.end());
    d.with({{"hosts", join_some(fold_hosts(outliers.hosts), 6)},
            {"links", join_some(others, most_links_cited)},
            {"count", static_cast<long long>(outliers.links.size())},
            {"total", static_cast<long long>(facts.links.size())}});
    d.headline(outliers.everywhere ? "everywhere" : (outliers.hosts.empty() ? "links" : "hosts")).evidence("count");
    return outliers.hosts.empty() || others.empty() ? d : d.evidence("others");
}

} // namespace doctor::rules
