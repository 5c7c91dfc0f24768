// Merges the findings of many hosts, so that one cause gives one message.
#pragma once

#include "report/finding.h"
#include "support/ranges.h"

#include <set>

namespace doctor {

class FindingMerger {
public:
    void add(const Finding &finding);
    // Gravest first. Each has the words of its first instance, and the ranks and hosts of all.
    Findings merged() const;

private:
    struct Entry {
        Finding first;
        RankSet ranks;
        std::set<std::string> hosts;
        std::set<std::string> at_fault;
    };

    std::map<std::string, size_t> index_;
    std::vector<Entry> entries_;
};

} // namespace doctor
