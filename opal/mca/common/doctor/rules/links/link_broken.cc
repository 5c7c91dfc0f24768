// The probe job's messages between two ranks never arrived, or arrived changed.
#include "rules/links/outliers.h"

namespace doctor::rules {

void link_broken(const Facts &facts, Diagnoses &out)
{
    const Outliers broken = find_outliers(facts.links, [](const Link &link) { return link.state != LinkState::works; });
    if (broken.links.empty()) {
        return;
    }
    Diagnosis &d = name_outliers(out.add(Severity::error, "broken links"), facts, broken);
    for (size_t i = 0; i < std::min(broken.links.size(), most_links_cited); i++) {
        const Link &link = broken.links[i];
        const Words words = {{"link", describe(link)}};
        if (link.state == LinkState::corrupts) {
            d.evidence("corrupts", words);
        } else if (link.microseconds > 0) {
            d.evidence("large-hangs", words);
        } else {
            d.evidence("hangs", words);
        }
    }
    if (!broken.everywhere && !broken.hosts.empty()) {
        d.fix("avoid");
    }
    d.fix("inspect").admin();
}

} // namespace doctor::rules
