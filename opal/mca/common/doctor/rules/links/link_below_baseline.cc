// Some of the probe job's links, or all, are far slower than they were in the baseline.
#include "rules/links/outliers.h"

#include <utility>

namespace doctor::rules {

void link_below_baseline(const Facts &facts, Diagnoses &out)
{
    if (facts.baseline.links.empty()) {
        return;
    }
    const EarlierLinks earlier(facts.baseline.links);
    Outliers slow = find_outliers(facts.links, [&](const Link &link) { return earlier.is_slower(link); });
    if (slow.links.empty()) {
        return;
    }
    if (slow.everywhere) {
        for (const Link &link : std::exchange(slow.others, {})) {
            slow.hosts.insert(slow.hosts.end(), {link.from, link.to});
        }
    }
    Diagnosis &d = name_outliers(out.add(Severity::warning, "slower links"), facts, slow);
    d.with({{"file", facts.baseline.file}}).fix("inspect").admin();
    for (size_t i = 0; i < std::min(slow.links.size(), most_links_cited); i++) {
        const Link &link = slow.links[i];
        d.evidence("figures", {{"link", describe(link)},
                               {"latency", latency_text(link)},
                               {"bandwidth", bandwidth_text(link)},
                               {"latency_before", latency_text(earlier.figures_for(link))},
                               {"bandwidth_before", bandwidth_text(earlier.figures_for(link))}});
    }
}

} // namespace doctor::rules
