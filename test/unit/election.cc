// The ranks of a host agree on one speaker, and on who says what.
#include "speak/election.h"

#include <list>
#include <thread>

#include "unit/unit.h"

namespace doctor {
namespace {

std::string folder;
const std::vector<int> local_ranks = {4, 5, 6, 7, 8, 9, 10, 11};

int make_folder(void ** /*state*/)
{
    folder = "election-test.XXXXXX";
    return mkdtemp(folder.data()) == nullptr ? 1 : 0;
}

int remove_folder(void ** /*state*/)
{
    return system(("rm -rf " + folder).c_str());
}

Place place_of(int rank, const std::string &meeting_place = folder + "/doctor.")
{
    return {rank, static_cast<int>(local_ranks.size()), local_ranks, meeting_place};
}

template <class Wait> bool returns_before_deadline(Wait wait, double seconds)
{
    const Deadline deadline = Deadline::in(seconds);
    wait(deadline);
    return !deadline.has_passed();
}

void ranks_that_stand_at_once_get_one_speaker_for_each_symptom(void ** /*state*/)
{
    for (unsigned long long round = 0; round < 50; round++) {
        std::list<Election> elections;
        std::list<std::thread> ranks;
        for (const int rank : local_ranks) {
            Election &election = elections.emplace_back(place_of(rank), 2 * round + (rank < 10 ? 0 : 1));
            ranks.emplace_back([&election] { election.stand(); });
        }
        for (std::thread &rank : ranks) {
            rank.join();
        }
        const auto won = [](const Election &election) { return election.won(); };
        assert_int_equal(std::count_if(elections.begin(), std::next(elections.begin(), 6), won), 1);
        assert_int_equal(std::count_if(std::next(elections.begin(), 6), elections.end(), won), 1);
        for (const int rank : local_ranks) {
            assert_int_equal(elections.front().is_member(rank), rank < 10);
        }
    }
}

void the_speaker_waits_for_members_only_until_its_deadline(void ** /*state*/)
{
    Election speaker(place_of(5), 1);
    speaker.stand();
    assert_true(speaker.won());
    const auto await_members = [&](Deadline deadline) { speaker.await_members(local_ranks, deadline); };
    assert_false(returns_before_deadline(await_members, 0.05));
    for (const int rank : local_ranks) {
        Election(place_of(rank), 1).stand();
    }
    assert_true(returns_before_deadline(await_members, 30));
}

void a_loser_waits_until_the_speaker_is_done_or_gone(void ** /*state*/)
{
    Election speaker(place_of(5), 1);
    Election loser(place_of(4), 1);
    speaker.stand();
    loser.stand();
    assert_false(loser.won());
    const auto await_finish = [&](Deadline deadline) { loser.await_finish(deadline); };
    assert_false(returns_before_deadline(await_finish, 0.05));
    speaker.finish();
    assert_true(returns_before_deadline(await_finish, 30));
    assert_int_equal(remove_folder(nullptr), 0);
    assert_true(returns_before_deadline(await_finish, 30));
}

void without_a_folder_the_lowest_rank_speaks(void ** /*state*/)
{
    for (const std::string &meeting_place : {std::string(), folder + "/missing/doctor."}) {
        for (const int rank : local_ranks) {
            Election election(place_of(rank, meeting_place), 1);
            election.stand();
            assert_int_equal(election.won(), rank == 4);
            assert_false(election.has_folder());
        }
    }
}

void an_answer_that_comes_too_late_changes_nothing(void ** /*state*/)
{
    Election late(place_of(5), 1);
    late.settle();
    late.stand();
    assert_false(late.won());
}

void each_key_is_claimed_once_on_a_host(void ** /*state*/)
{
    const std::string place = folder + "/doctor.";
    Claims first;
    Claims second;
    assert_false(second.is_claimed(place, 7));
    assert_true(first.claim(place, 7));
    assert_false(first.claim(place, 7));
    assert_true(second.is_claimed(place, 7));
    assert_false(second.claim(place, 7));
    assert_true(second.claim("", 8));
    assert_false(second.claim("", 8));
    assert_true(first.claim(place, 8));
}

void later_hosts_wait_longer_but_within_an_utterance(void ** /*state*/)
{
    assert_true(holdback_seconds(0) == 0);
    assert_true(holdback_seconds(1) > 2);
    assert_true(holdback_seconds(1) < holdback_seconds(2));
    assert_true(holdback_seconds(2000) < 5);
}

} // namespace
} // namespace doctor

int main()
{
    using namespace doctor;
#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)
    const CMUnitTest tests[] = {IN_FOLDER(ranks_that_stand_at_once_get_one_speaker_for_each_symptom),
                                IN_FOLDER(the_speaker_waits_for_members_only_until_its_deadline),
                                IN_FOLDER(a_loser_waits_until_the_speaker_is_done_or_gone),
                                IN_FOLDER(without_a_folder_the_lowest_rank_speaks),
                                IN_FOLDER(an_answer_that_comes_too_late_changes_nothing),
                                IN_FOLDER(each_key_is_claimed_once_on_a_host),
                                cmocka_unit_test(later_hosts_wait_longer_but_within_an_utterance)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
