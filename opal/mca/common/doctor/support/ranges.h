// Sets of ranks and hosts in their short forms: "0-3,8" and "node[01-16]".
#pragma once

#include "support/text.h"

namespace doctor {

class RankSet {
public:
    // Nothing if the text is not a list of ranks and ranges.
    static std::optional<RankSet> parse(std::string_view text);

    void add(int first, int last);
    void add(int rank) { add(rank, rank); }
    void add(const RankSet &other);

    long long count() const;
    // The lowest ranks, at most that many.
    std::vector<int> lowest(size_t most) const;
    // Exact; regular strides are written as "first-last:step".
    std::string text() const;

private:
    using Run = std::pair<int, int>;
    void normalise() const;

    mutable std::vector<Run> runs_;
    mutable bool sorted_ = true;
};

// Folds numbered names, as Slurm does: {"n1", "n2", "login"} gives {"login", "n[1-2]"}.
Strings fold_hosts(Strings hosts);

// The reverse, for at most that many hosts. Leaves out what is no name, such as "3 more hosts".
Strings unfold_hosts(const Strings &folded, size_t most);

// "ranks 0-1 on node1"
std::string describe_place(const std::string &ranks, const Strings &hosts);

// Cuts a list of ranges at a comma, for display.
std::string shorten_ranges(std::string_view ranges, size_t most_bytes);

} // namespace doctor
