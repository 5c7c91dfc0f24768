// The real census, rules, merging and rendering on simulated jobs with one bad host: make -C test bench-scale
#include "report/diagnose.h"
#include "report/json.h"
#include "report/merge.h"
#include "report/text.h"
#include "unit/simulated_job.h"

#include <cstdio>
#include <ctime>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace doctor {
namespace {

constexpr int per_host = 50;
constexpr double most_seconds = 2;
constexpr double most_mebibytes = 256;

std::vector<int> ranks_of_host(int leader)
{
    std::vector<int> ranks(per_host);
    std::generate(ranks.begin(), ranks.end(), [&] { return leader++; });
    return ranks;
}

// What a host's speaker does once Open MPI has found that the pmls differ.
Report speak(SimulatedJob &job, int rank)
{
    Facts facts = job.facts_of(rank);
    facts.failure = {FailureKind::init_failed, Step::add_procs, "pml"};
    job.reader = rank;
    read_local_peers(job, ranks_of_host(job.leader_of(rank)), facts);
    sample_hosts(job, job.own_digest(rank), facts);
    take_census(job, facts);
    return {"", "", "1", facts, diagnose(facts)};
}

// What `ompi_doctor report` does if every host has saved the finding.
std::string merge_from_every_host(const SimulatedJob &job, Finding finding)
{
    FindingMerger merger;
    for (int leader = 0; leader < job.size; leader += per_host) {
        finding.ranks = std::to_string(leader) + "-" + std::to_string(leader + per_host - 1);
        finding.hosts = {job.host_name(leader)};
        merger.add(finding);
    }
    return render_finding(merger.merged().at(0));
}

// One process does the work of every rank in turn.
bool measure(int size, const char *place, int bad_host)
{
    SimulatedJob job(size, per_host, [=](int rank) { return rank / per_host == bad_host; });
    const std::vector<int> speakers = job.find_speakers();
    const Report report = speak(job, speakers.at(0));
    const std::string message = render_finding(report.findings.at(0));
    const size_t file_size = report_to_json(report).size();
    const std::string merged = merge_from_every_host(job, report.findings[0]);

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const double seconds = static_cast<double>(clock()) / CLOCKS_PER_SEC;
    const double mebibytes = static_cast<double>(usage.ru_maxrss) / 1024;
    const int first_bad = bad_host * per_host;
    const bool is_right = speakers.size() == 1 && contains(message, job.host_name(first_bad)) &&
                          contains(message, std::to_string(first_bad + per_host - 1)) &&
                          contains(merged, "0-" + std::to_string(size - 1));
    const bool passed = is_right && seconds < most_seconds && mebibytes < most_mebibytes;
    printf("| %d | %s | %.0f ms | %.1f MiB | %lld | %lld | %zu | %zu | %zu | %s |\n", size, place, seconds * 1e3,
           mebibytes, job.reads, job.most_reads, speakers.size(), message.size(), file_size, passed ? "pass" : "FAIL");
    if (!is_right) {
        printf("%s%s", message.c_str(), merged.c_str());
    }
    return passed;
}

} // namespace
} // namespace doctor

int main()
{
    puts("| Ranks | Bad host | CPU time | Peak memory | Reads, all ranks | Most reads in one MPI_Init | Censuses "
         "| Message bytes | File bytes | Under 2 s and 256 MiB |\n|---|---|---|---|---|---|---|---|---|---|");
    int failures = 0;
    for (const int size : {10000, 100000}) {
        for (const auto &[place, host] : {std::pair("last", size / doctor::per_host - 1), std::pair("rank 0's", 0)}) {
            // A process for each row, so that time and memory start from nothing.
            fflush(stdout);
            if (fork() == 0) {
                return doctor::measure(size, place, host) ? 0 : 1;
            }
            int status = 1;
            wait(&status);
            failures += status != 0 ? 1 : 0;
        }
    }
    return failures;
}
