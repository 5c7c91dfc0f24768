#include "speak/election.h"

#include "session.h"

#include <array>
#include <sys/stat.h>
#include <unistd.h>

namespace doctor {
namespace {

constexpr double speaker_patience = 8;
constexpr double poll_interval = 0.005;
// mpirun gives the other ranks a second between the first abort and SIGTERM.
constexpr double first_holdback = 2.25;
constexpr double holdback_per_doubling = 0.25;

// What this process has claimed, for when there is no folder to remember it.
std::array<std::atomic<unsigned long long>, 64> own_claims;
std::atomic<size_t> own_claim_count{0};

FixedText<PATH_MAX> marker(unsigned long long key)
{
    FixedText<PATH_MAX> path;
    if (!session().meeting_place.empty() &&
        std::max(session().facts.job.local_size, session().facts.job.launcher_size) > 1) {
        path << session().meeting_place.view() << key;
    }
    return path;
}

bool exists(const FixedText<PATH_MAX> &path)
{
    return access(path.c_str(), F_OK) == 0;
}

double holdback_seconds()
{
    double seconds = 0;
    for (int position = host_position(); position > 0; position /= 2) {
        seconds += seconds == 0 ? first_holdback : holdback_per_doubling;
    }
    return seconds;
}

template <class Test> void wait_until(Test done, double seconds)
{
    for (const double deadline = now() + seconds; !done() && now() < deadline;) {
        sleep_for(poll_interval);
    }
}

} // namespace

Election::Election(unsigned long long symptom) : folder_(marker(symptom))
{
    const int error = mkdir(folder_.c_str(), 0700) == 0 ? 0 : errno;
    won_ = error == 0;
    if (error == 0 || error == EEXIST) {
        mkdir(inside("rank", static_cast<unsigned long long>(session().facts.job.rank)).c_str(), 0700);
    } else {
        folder_.assign("");
        won_ = is_local_leader();
    }
}

FixedText<PATH_MAX> Election::inside(std::string_view name, unsigned long long number) const
{
    FixedText<PATH_MAX> path = folder_;
    return path << "/" << name << number;
}

bool Election::is_member(int rank) const
{
    return rank == session().facts.job.rank ||
           (!folder_.empty() && exists(inside("rank", static_cast<unsigned long long>(rank))));
}

void Election::await_members(bool job_goes_on) const
{
    const std::vector<int> &ranks = session().local_ranks;
    size_t present = 0;
    wait_until(
        [&] {
            while (present < ranks.size() && is_member(ranks[present])) {
                present++;
            }
            return folder_.empty() || present == ranks.size();
        },
        job_goes_on ? 0.3 : 1.5);
}

void Election::finish() const
{
    if (!folder_.empty()) {
        mkdir(inside("done", 0).c_str(), 0700);
    }
}

void Election::await_finish() const
{
    if (folder_.empty()) {
        sleep_for(1 + holdback_seconds());
        return;
    }
    // A speaker that aborts may take the job's folder with it.
    wait_until([&] { return exists(inside("done", 0)) || !exists(folder_); }, speaker_patience + holdback_seconds());
}

bool is_claimed(unsigned long long key)
{
    return std::find(own_claims.begin(), own_claims.end(), key) != own_claims.end() || exists(marker(key));
}

bool claim(unsigned long long key)
{
    if (is_claimed(key)) {
        return false;
    }
    own_claims[own_claim_count++ % own_claims.size()] = key;
    return mkdir(marker(key).c_str(), 0700) == 0 || errno != EEXIST;
}

void hold_back()
{
    sleep_for(holdback_seconds());
}

} // namespace doctor
