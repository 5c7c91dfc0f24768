// Some of the probe job's links are far slower than the others of their kind.
#include "rules/links/outliers.h"

namespace doctor::rules {

void link_slow(const Facts &facts, Diagnoses &out)
{
    const Yardstick yardstick(facts.links);
    const Outliers slow = find_outliers(facts.links, [&](const Link &link) { return yardstick.is_slow(link); });
    if (slow.links.empty()) {
        return;
    }
    Diagnosis &d = name_outliers(out.add(Severity::warning, "slow links"), facts, slow);
    Links worst = slow.links;
    std::stable_sort(worst.begin(), worst.end(),
                     [](const Link &a, const Link &b) { return a.megabytes_per_second < b.megabytes_per_second; });
    worst.resize(std::min(worst.size(), most_links_cited));
    for (const Link &link : worst) {
        d.evidence("figures",
                   {{"link", describe(link)}, {"latency", latency_text(link)}, {"bandwidth", bandwidth_text(link)}});
    }
    const Link &usual = yardstick.usual_for(worst[0]);
    d.evidence("usual", {{"latency", latency_text(usual)}, {"bandwidth", bandwidth_text(usual)}});
    if (!slow.everywhere && !slow.hosts.empty()) {
        d.fix("avoid");
    }
    d.fix("inspect").admin();
}

} // namespace doctor::rules
