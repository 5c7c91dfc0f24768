#include "facts/census.h"

#include "support/ranges.h"

#include <set>

namespace doctor {
namespace {

constexpr size_t most_groups = 8;
constexpr size_t most_named_hosts = 256;
constexpr size_t most_range_bytes = 400;
constexpr int most_silent_in_a_row = 256;
constexpr int nearby_ranks = 256;

struct Group {
    RankSet ranks;
    std::set<int> leaders;
    int first = 0;
    int count = 0;
};

std::vector<int> ranks_named_in_errors(const Facts &facts)
{
    std::vector<int> ranks;
    const auto scan = [&](const std::vector<LogLine> &log) {
        for (const LogLine &line : log) {
            const std::string btl_peer = between(between(line.text, "Process 2 ([[", ")"), "],", "]");
            for (const std::string &number : {between(line.text, "(proc=", ")"), btl_peer}) {
                if (const auto rank = to_number(number); rank && *rank >= 0 && *rank < facts.job.size) {
                    ranks.push_back(static_cast<int>(*rank));
                }
            }
        }
    };
    scan(facts.late_log);
    for (const Candidate &candidate : facts.candidates) {
        scan(candidate.log);
    }
    ranks.resize(std::min<size_t>(ranks.size(), 3));
    return ranks;
}

Peer describe_group(PeerSource &source, const Group &group)
{
    std::optional<Peer> sample = source.local_record(group.first);
    if (!sample && group.leaders.count(group.first) > 0) {
        sample = source.host_record(group.first);
    }
    // A rank that differs from its own host's leader is known to other hosts by its digest alone.
    Peer peer = sample.value_or(Peer{});
    Strings hosts;
    for (const int leader : group.leaders) {
        if (hosts.size() == most_named_hosts) {
            break;
        }
        if (const auto record = source.host_record(leader); record && !record->hosts.empty()) {
            hosts.push_back(record->hosts[0]);
        }
    }
    peer.hosts = fold_hosts(hosts);
    if (group.leaders.size() > hosts.size()) {
        peer.hosts.push_back(std::to_string(group.leaders.size() - hosts.size()) + " more hosts");
    }
    peer.ranks = shorten_ranges(group.ranks.text(), most_range_bytes);
    peer.count = group.count;
    return peer;
}

// What the ranks of one group on a host have in common.
std::string group_key(Peer peer, const Facts &facts)
{
    peer.identity.pid = peer.identity.pid == facts.host.identity.pid ? 1 : 0;
    peer.trial_address = 0;
    peer.interfaces.clear();
    peer.ports.clear();
    return encode_peer(peer);
}

} // namespace

Standing find_standing(PeerSource &source, const Digest &own, int own_rank)
{
    const auto first = source.digest(0);
    if (!first) {
        return {};
    }
    if (first->outcome == own.outcome) {
        return {first->settings == own.settings, false, false};
    }
    int silent = 0;
    const auto is_odd = [&](const std::optional<Digest> &other) { return other && other->outcome != first->outcome; };
    for (int rank = own.leader - 1; rank > 0 && silent < most_silent_in_a_row; rank--) {
        const auto lower = source.digest(rank);
        silent = lower ? 0 : silent + 1;
        // Every rank of an odd host comes here, inside MPI_Init, so a far host is judged by two of its ranks.
        const bool is_far = lower && own.leader - rank > nearby_ranks;
        if (is_odd(lower) || (is_far && is_odd(source.digest(lower->leader + own_rank - own.leader)))) {
            return {false, true, false};
        }
        rank = is_far ? std::min(rank, lower->leader) : rank;
    }
    return {false, true, silent < most_silent_in_a_row};
}

void read_local_peers(PeerSource &source, const std::vector<int> &ranks, Facts &facts)
{
    std::vector<Peer> groups;
    std::vector<RankSet> members;
    Strings keys;
    for (const int rank : ranks) {
        auto peer = rank == facts.job.rank ? std::nullopt : source.local_record(rank);
        if (!peer) {
            continue;
        }
        const std::string key = ranks.size() > 1 ? group_key(*peer, facts) : "";
        const auto index = static_cast<size_t>(std::find(keys.begin(), keys.end(), key) - keys.begin());
        if (index == keys.size() && keys.size() < most_groups) {
            keys.push_back(key);
            groups.push_back(std::move(*peer));
            members.emplace_back();
        }
        if (index < members.size()) {
            members[index].add(rank);
        }
    }
    facts.peers.erase(std::remove_if(facts.peers.begin(), facts.peers.end(), [](const Peer &p) { return p.local; }),
                      facts.peers.end());
    for (size_t i = 0; i < groups.size(); i++) {
        groups[i].local = true;
        groups[i].ranks = members[i].text();
        groups[i].count = static_cast<int>(members[i].count());
        facts.peers.push_back(std::move(groups[i]));
    }
}

void sample_hosts(PeerSource &source, const Digest &own, Facts &facts)
{
    std::vector<int> ranks = ranks_named_in_errors(facts);
    ranks.insert(ranks.end(), {0, own.leader + facts.job.local_size, own.leader + 1, facts.job.size - 1});
    std::set<int> leaders = {own.leader};
    for (const int rank : ranks) {
        const auto digest = rank < facts.job.size ? source.digest(rank) : std::nullopt;
        if (!digest || !leaders.insert(digest->leader).second) {
            continue;
        }
        if (auto peer = source.host_record(digest->leader)) {
            peer->ranks = std::to_string(digest->leader);
            facts.peers.push_back(*peer);
        }
    }
}

void take_census(PeerSource &source, Facts &facts)
{
    std::map<std::pair<unsigned, unsigned>, Group> by_digest;
    for (int rank = 0; rank < facts.job.size; rank++) {
        const auto digest = source.digest(rank);
        if (!digest) {
            facts.peers_unheard++;
            continue;
        }
        // Past the limit, ranks that are only set up differently fall together.
        std::pair<unsigned, unsigned> key = {digest->outcome, digest->settings};
        if (by_digest.size() >= most_groups && by_digest.count(key) == 0) {
            const auto alike = by_digest.lower_bound({digest->outcome, 0});
            key = alike != by_digest.end() && alike->first.first == digest->outcome ? alike->first : key;
        }
        Group &group = by_digest[key];
        group.first = group.count++ == 0 ? rank : group.first;
        group.ranks.add(rank);
        group.leaders.insert(digest->leader);
    }

    std::vector<const Group *> groups;
    groups.reserve(by_digest.size());
    for (const auto &entry : by_digest) {
        groups.push_back(&entry.second);
    }
    std::sort(groups.begin(), groups.end(), [](const Group *a, const Group *b) {
        return a->count != b->count ? a->count > b->count : a->first < b->first;
    });
    groups.resize(std::min(groups.size(), 2 * most_groups));
    for (const Group *group : groups) {
        facts.groups.push_back(describe_group(source, *group));
    }
}

} // namespace doctor
