#include "support/ranges.h"

#include <map>

namespace doctor {
namespace {

constexpr long long highest_rank = 1 << 30;
constexpr long long most_strided_ranks = 1 << 20;

std::string padded(long long number, size_t width)
{
    const std::string digits = std::to_string(number);
    return std::string(width > digits.size() ? width - digits.size() : 0, '0') + digits;
}

std::string number_ranges(const Strings &numerals)
{
    Strings ranges;
    for (size_t first = 0, last = 0; first < numerals.size(); first = ++last) {
        while (last + 1 < numerals.size() &&
               numerals[last + 1] == padded(*to_number(numerals[last]) + 1, numerals[first].size())) {
            last++;
        }
        ranges.push_back(first == last ? numerals[first] : numerals[first] + "-" + numerals[last]);
    }
    return join(ranges, ",");
}

} // namespace

std::optional<RankSet> RankSet::parse(std::string_view text)
{
    RankSet set;
    long long strided = 0;
    for (const std::string &piece : split(text, ",")) {
        const auto first = to_number(before(piece, "-"));
        const auto last = contains(piece, "-") ? to_number(between(piece, "-", ":")) : first;
        const auto step = contains(piece, ":") ? to_number(between(piece, ":", "")) : 1;
        if (!first || !last || !step || *first > *last || *last > highest_rank || *step < 1 || *step > highest_rank) {
            return std::nullopt;
        }
        if (*step == 1) {
            set.add(static_cast<int>(*first), static_cast<int>(*last));
            continue;
        }
        strided += (*last - *first) / *step + 1;
        if (strided > most_strided_ranks) {
            return std::nullopt;
        }
        for (long long rank = *first; rank <= *last; rank += *step) {
            set.add(static_cast<int>(rank));
        }
    }
    return set;
}

void RankSet::add(int first, int last)
{
    if (!runs_.empty() && first == runs_.back().second + 1) {
        runs_.back().second = last;
        return;
    }
    sorted_ = sorted_ && (runs_.empty() || first > runs_.back().second);
    runs_.emplace_back(first, last);
}

void RankSet::add(const RankSet &other)
{
    for (const Run &run : other.runs_) {
        add(run.first, run.second);
    }
}

void RankSet::normalise() const
{
    if (sorted_) {
        return;
    }
    std::sort(runs_.begin(), runs_.end());
    std::vector<Run> merged;
    for (const Run &run : runs_) {
        if (!merged.empty() && run.first <= merged.back().second + 1) {
            merged.back().second = std::max(merged.back().second, run.second);
        } else {
            merged.push_back(run);
        }
    }
    runs_.swap(merged);
    sorted_ = true;
}

long long RankSet::count() const
{
    normalise();
    long long total = 0;
    for (const Run &run : runs_) {
        total += run.second - run.first + 1;
    }
    return total;
}

std::vector<int> RankSet::lowest(size_t most) const
{
    normalise();
    std::vector<int> ranks;
    for (const Run &run : runs_) {
        for (int rank = run.first; rank <= run.second && ranks.size() < most; rank++) {
            ranks.push_back(rank);
        }
    }
    return ranks;
}

std::string RankSet::text() const
{
    normalise();
    const auto single = [&](size_t i) { return i < runs_.size() && runs_[i].first == runs_[i].second; };
    Strings pieces;
    for (size_t i = 0; i < runs_.size(); i++) {
        std::string piece = std::to_string(runs_[i].first);
        if (!single(i)) {
            piece += "-" + std::to_string(runs_[i].second);
        } else if (single(i + 1)) {
            const int step = runs_[i + 1].first - runs_[i].first;
            size_t last = i + 1;
            while (single(last + 1) && runs_[last + 1].first - runs_[last].first == step) {
                last++;
            }
            if (last - i >= 7) {
                piece += "-" + std::to_string(runs_[last].first) + ":" + std::to_string(step);
                i = last;
            }
        }
        pieces.push_back(piece);
    }
    return join(pieces, ",");
}

Strings fold_hosts(Strings hosts)
{
    std::sort(hosts.begin(), hosts.end());
    hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());

    // The number is the last one before the domain: "gpu7" of "gpu7.rack2".
    std::map<std::pair<std::string, std::string>, Strings> families;
    for (const std::string &host : hosts) {
        const size_t end = before(host, ".").find_last_of("0123456789") + 1;
        const size_t start = end == 0 ? 0 : host.find_last_not_of("0123456789", end - 1) + 1;
        if (end == 0 || end - start > 9 || contains(host, "[")) {
            families[{host, "\n"}];
        } else {
            families[{host.substr(0, start), host.substr(end)}].push_back(host.substr(start, end - start));
        }
    }

    Strings folded;
    for (auto &[affixes, numerals] : families) {
        std::stable_sort(numerals.begin(), numerals.end(),
                         [](const std::string &a, const std::string &b) { return a.size() < b.size(); });
        if (numerals.empty()) {
            folded.push_back(affixes.first);
        } else if (numerals.size() == 1) {
            folded.push_back(affixes.first + numerals[0] + affixes.second);
        } else {
            folded.push_back(affixes.first + "[" + number_ranges(numerals) + "]" + affixes.second);
        }
    }
    return folded;
}

Strings unfold_hosts(const Strings &folded, size_t most)
{
    Strings hosts;
    for (const std::string &name : folded) {
        if (name.empty() || contains(name, " ") || hosts.size() == most) {
            continue;
        }
        if (!contains(name, "[")) {
            hosts.push_back(name);
        }
        for (const std::string &range : split(between(name, "[", "]"), ",")) {
            const std::string numeral = before(range, "-");
            const auto first = to_number(numeral);
            const auto last = contains(range, "-") ? to_number(between(range, "-", "")) : first;
            if (!first || !last || *last > highest_rank) {
                continue;
            }
            for (long long number = *first; number <= *last && hosts.size() < most; number++) {
                hosts.push_back(before(name, "[") + padded(number, numeral.size()) + between(name, "]", ""));
            }
        }
    }
    return hosts;
}

std::string describe_place(const std::string &ranks, const Strings &hosts)
{
    Strings names = fold_hosts(hosts);
    std::stable_partition(names.begin(), names.end(), [](const std::string &name) { return !contains(name, " "); });
    for (std::string &name : names) {
        name = shorten_ranges(name, 80);
    }
    if (ranks.empty()) {
        return join_some(names, 6);
    }
    return (to_number(ranks) ? "rank " : "ranks ") + shorten_ranges(ranks, 80) +
           (names.empty() ? "" : " on " + join_some(names, 6));
}

std::string shorten_ranges(std::string_view ranges, size_t most_bytes)
{
    if (ranges.size() <= most_bytes) {
        return std::string(ranges);
    }
    return std::string(ranges.substr(0, std::min(ranges.rfind(',', most_bytes), most_bytes))) + ",...";
}

} // namespace doctor
