// A job of any size, whose ranks answer in the bytes that real ones publish, and that counts its reads.
#pragma once

#include "facts/census.h"

#include <functional>

namespace doctor {

class SimulatedJob : public PeerSource {
public:
    using RankTest = std::function<bool(int rank)>;

    // Bad ranks fell back to TCP, since their port is down. By default a host has consecutive ranks.
    SimulatedJob(int size, int per_host, RankTest is_bad) : size(size), per_host(per_host), is_bad(std::move(is_bad)) {}

    int hosts() const { return (size + per_host - 1) / per_host; }
    int host_of(int rank) const { return round_robin ? rank % hosts() : rank / per_host; }
    int leader_of(int rank) const { return host_of(rank) * (round_robin ? 1 : per_host); }
    std::string host_name(int rank) const { return "node" + std::to_string(host_of(rank) + 1); }

    Facts facts_of(int rank) const
    {
        Facts facts;
        facts.job = {"1", "app", "5.0.7", "/usr", Launcher::srun, {}, rank, size, per_host};
        facts.job.ranks = std::to_string(rank);
        facts.host.name = host_name(rank);
        facts.host.rdma = {{"mlx5_0", "mlx5_core", {{1, is_bad(rank) ? "DOWN" : "ACTIVE", "", "InfiniBand"}}}};
        facts.candidates = {{"pml", "ucx", is_bad(rank) ? Fate::declined : Fate::selected},
                            {"pml", "ob1", is_bad(rank) ? Fate::selected : Fate::outbid},
                            {"btl", "sm", Fate::selected},
                            {"btl", "tcp", Fate::selected}};
        facts.candidates[0].resources = is_bad(rank) ? Strings{} : Strings{"rc_verbs/mlx5_0:1", "posix/memory"};
        return facts;
    }

    Digest own_digest(int rank)
    {
        std::optional<Digest> &kind = kinds_[is_bad(rank) ? 1 : 0];
        kind = kind ? kind : digest_of(describe_self(facts_of(rank)), 0);
        return Digest::unpack(Digest{leader_of(rank), kind->outcome, kind->settings}.pack());
    }

    std::optional<Digest> digest(int rank) override
    {
        reads++;
        return rank >= size || lacks_doctor(rank) ? std::nullopt : std::optional(own_digest(rank));
    }

    std::optional<Peer> host_record(int leader) override
    {
        reads++;
        return decode_peer(encode_peer(describe_self(facts_of(leader))));
    }

    std::optional<Peer> local_record(int rank) override
    {
        return host_of(rank) == host_of(reader) ? host_record(rank) : std::nullopt;
    }

    // What each rank does in MPI_Init. Returns the lowest rank of each host that would take a census.
    std::vector<int> find_speakers()
    {
        std::map<int, int> speakers;
        for (reader = 1; reader < size; reader++) {
            const long long before = reads;
            if (!lacks_doctor(reader) && find_standing(*this, own_digest(reader), reader).first_odd) {
                speakers.emplace(host_of(reader), reader);
            }
            most_reads = std::max(most_reads, reads - before);
        }
        std::vector<int> ranks;
        ranks.reserve(speakers.size());
        for (const auto &speaker : speakers) {
            ranks.push_back(speaker.second);
        }
        return ranks;
    }

    const int size;
    const int per_host;
    const RankTest is_bad;
    RankTest lacks_doctor = [](int /*rank*/) { return false; };
    bool round_robin = false;
    int reader = 0;
    long long reads = 0;
    long long most_reads = 0; // by one rank in find_speakers

private:
    std::optional<Digest> kinds_[2];
};

} // namespace doctor
