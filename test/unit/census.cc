// However large the job, few ranks read many peers, and what they keep stays small.
#include "unit/simulated_job.h"
#include "unit/unit.h"

namespace doctor {
namespace {

constexpr int size = 20000;
constexpr int per_host = 40;
constexpr int hosts = size / per_host;

Facts census_by(int rank, SimulatedJob &job)
{
    Facts facts = job.facts_of(rank);
    job.reader = rank;
    take_census(job, facts);
    return facts;
}

void a_healthy_rank_reads_one_digest(void ** /*state*/)
{
    SimulatedJob job(size, per_host, [](int /*rank*/) { return false; });
    assert_true(job.find_speakers().empty());
    assert_int_equal(job.most_reads, 1);
}

void one_host_speaks_wherever_the_bad_one_stands(void ** /*state*/)
{
    for (const bool round_robin : {false, true}) {
        for (const int bad : {0, 1, hosts / 2, hosts - 1}) {
            SimulatedJob job(size, per_host, [&](int rank) { return job.host_of(rank) == bad; });
            job.round_robin = round_robin;
            const std::vector<int> speakers = job.find_speakers();
            assert_int_equal(speakers.size(), 1);
            assert_in_range(job.most_reads, 1, 260 + 2 * hosts);
            assert_in_range(job.reads, size - 1, 4 * size);

            const Facts facts = census_by(speakers[0], job);
            assert_int_equal(facts.groups.size(), 2);
            assert_int_equal(facts.groups[1].count, per_host);
            assert_text(join(facts.groups[1].hosts), "node" + std::to_string(bad + 1));
            assert_text(facts.groups[1].pml, "ob1");
        }
    }
}

void odd_ranks_on_many_hosts_have_few_speakers(void ** /*state*/)
{
    for (const int spacing : {per_host, 10 * per_host, 397, 7}) {
        SimulatedJob job(size, per_host, [&](int rank) { return rank % spacing == 3; });
        assert_in_range(job.find_speakers().size(), 1, spacing == 397 ? per_host : 2);
        for (const Peer &group : census_by(0, job).groups) {
            assert_in_range(group.ranks.size(), 1, 410);
            assert_in_range(join(group.hosts).size(), 1, 2000);
        }
    }
}

void ranks_without_the_doctor_are_counted_and_end_the_search(void ** /*state*/)
{
    SimulatedJob job(size, per_host, [](int rank) { return rank >= size - per_host; });
    job.lacks_doctor = [](int rank) { return rank >= per_host && rank < size - per_host; };
    assert_true(job.find_speakers().empty());
    assert_in_range(job.most_reads, 1, 260);
    assert_int_equal(census_by(0, job).peers_unheard, size - 2 * per_host);
}

void equal_local_ranks_share_one_entry(void ** /*state*/)
{
    SimulatedJob job(256, 256, [](int rank) { return rank == 9; });
    Facts facts = job.facts_of(0);
    std::vector<int> ranks(256);
    std::generate(ranks.begin(), ranks.end(), [rank = 0]() mutable { return rank++; });
    read_local_peers(job, ranks, facts);
    assert_int_equal(facts.peers.size(), 2);
    assert_text(facts.peers[0].ranks, "1-8,10-255");
}

} // namespace
} // namespace doctor

int main()
{
    using namespace doctor;
    const CMUnitTest tests[] = {cmocka_unit_test(a_healthy_rank_reads_one_digest),
                                cmocka_unit_test(one_host_speaks_wherever_the_bad_one_stands),
                                cmocka_unit_test(odd_ranks_on_many_hosts_have_few_speakers),
                                cmocka_unit_test(ranks_without_the_doctor_are_counted_and_end_the_search),
                                cmocka_unit_test(equal_local_ranks_share_one_entry)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
