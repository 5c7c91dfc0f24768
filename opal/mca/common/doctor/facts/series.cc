#include "facts/series.h"

#include <charconv>

namespace doctor {
namespace {

// Newest first.
constexpr Series all_series[] = {
    {5, "sm", "--prtemca", true, true, false, false, false, false, false},
    {0, "vader", "--mca", false, false, true, true, true, true, true},
};

} // namespace

const Series &series_of(std::string_view version)
{
    int major = 0;
    std::from_chars(version.data(), version.data() + version.size(), major);
    return *std::find_if(std::begin(all_series), std::end(all_series) - 1,
                         [&](const Series &series) { return major >= series.first_major; });
}

const Series &series_of(const Facts &facts)
{
    return series_of(facts.job.open_mpi);
}

} // namespace doctor
