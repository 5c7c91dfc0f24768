#include "facts/placement.h"

#include "support/ranges.h"

namespace doctor {

std::vector<int> cpu_numbers(std::string_view cpus)
{
    constexpr size_t most_cpus = 8192;
    return RankSet::parse(cpus).value_or(RankSet{}).lowest(most_cpus);
}

std::string cpu_text(const std::vector<int> &numbers)
{
    // Not by RankSet, whose strides neither taskset nor mpirun reads.
    Strings runs;
    for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
        while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) {
            last++;
        }
        runs.push_back(std::to_string(numbers[first]) + (last > first ? "-" + std::to_string(numbers[last]) : ""));
    }
    return join(runs, ",");
}

int cpu_count(std::string_view cpus)
{
    return static_cast<int>(cpu_numbers(cpus).size());
}

bool cpus_overlap(std::string_view a, std::string_view b)
{
    const std::vector<int> first = cpu_numbers(a);
    return any_in(cpu_numbers(b), [&](int cpu) { return std::binary_search(first.begin(), first.end(), cpu); });
}

bool cpus_include(std::string_view all, std::string_view some)
{
    const std::vector<int> outer = cpu_numbers(all);
    const std::vector<int> inner = cpu_numbers(some);
    return !inner.empty() && std::includes(outer.begin(), outer.end(), inner.begin(), inner.end());
}

std::string describe_cpus(const std::string &cpus)
{
    return (cpu_count(cpus) == 1 ? "CPU " : "CPUs ") + shorten_ranges(cpus, 60);
}

std::string describe_binding(const Placement &placement)
{
    std::vector<std::pair<std::string, RankSet>> groups;
    for (const RankCpus &one : placement.ranks) {
        auto *group = find_in(groups, [&](const auto &other) { return other.first == one.cpus; });
        (group != nullptr ? *group : groups.emplace_back(one.cpus, RankSet{})).second.add(one.rank);
    }
    Strings pieces;
    for (const auto &[cpus, ranks] : groups) {
        pieces.push_back((ranks.count() == 1 ? "rank " : "ranks ") + ranks.text() + " on " + describe_cpus(cpus));
    }
    return join(pieces, "; ");
}

std::string describe_quota(const Placement &placement)
{
    const long long hundredths = static_cast<long long>(std::clamp(placement.quota, 0.0, 1e6) * 1000 + 5) / 10;
    if (hundredths == 0) {
        return "none";
    }
    std::string number = std::to_string(hundredths / 100) + "." + std::to_string(100 + hundredths % 100).substr(1);
    number.erase(number.find_last_not_of('0') + 1);
    return std::string(trim(number, ".")) + (hundredths == 100 ? " CPU" : " CPUs");
}

std::string describe_thread_settings(const Placement &placement)
{
    Strings settings;
    for (const auto &[name, value] : placement.thread_settings) {
        settings.push_back(name + "=" + value);
    }
    return join(settings);
}

} // namespace doctor
