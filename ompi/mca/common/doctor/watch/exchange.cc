#include "watch/exchange.h"

#include "bridge/open_mpi.h"
#include "facts/queries.h"
#include "probes/probes.h"
#include "session.h"

namespace doctor {
namespace {

// Keys travel with every rank's data, so they are short.
const char *const digest_key = "dr";
const char *const record_key = "drl";
const char *const host_key = "drh";

constexpr double fetch_patience = 3;

class PmixSource : public PeerSource {
public:
    explicit PmixSource(const std::vector<int> &local_ranks) : local_ranks_(local_ranks) {}

    std::optional<Digest> digest(int rank) override
    {
        std::uint64_t bits = 0;
        if (get(rank, digest_key, &bits, sizeof bits) != sizeof bits) {
            return std::nullopt;
        }
        return Digest::unpack(bits);
    }

    std::optional<Peer> host_record(int leader) override { return record(leader, host_key); }

    std::optional<Peer> local_record(int rank) override
    {
        return is_local(rank) ? record(rank, record_key) : std::nullopt;
    }

private:
    bool is_local(int rank) const { return std::binary_search(local_ranks_.begin(), local_ranks_.end(), rank); }

    size_t get(int rank, const char *key, void *bytes, size_t room) const
    {
        const size_t size = doctor_get(rank, key, bytes, room);
        const bool fetched = size == 0 && !is_local(rank) && now() < deadline_ && doctor_fetch(rank);
        return fetched ? doctor_get(rank, key, bytes, room) : size;
    }

    std::optional<Peer> record(int rank, const char *key) const
    {
        char bytes[peer_record_limit];
        const size_t size = get(rank, key, bytes, sizeof bytes);
        return size > 0 ? std::optional(decode_peer({bytes, size})) : std::nullopt;
    }

    const std::vector<int> &local_ranks_;
    const double deadline_ = now() + fetch_patience;
};

} // namespace

void publish_to_peers()
{
    Session &state = session();
    Facts &facts = state.facts;
    if (facts.job.size < 2) {
        return;
    }
    const bool speaks_for_host = spans_hosts(facts) && is_local_leader();
    if (speaks_for_host) {
        probe_interfaces(facts);
        // pml ucx names its devices itself, but other ways through verbs do not.
        if (!uses_rdma(facts) || pml_is(facts, "ob1") || starts_with(winning_provider(facts), "verbs")) {
            probe_rdma_ports(Machine(), facts);
        }
    }
    Peer self = describe_self(facts);
    self.trial_address = reinterpret_cast<unsigned long long>(digest_key);
    state.digest = digest_of(self, state.local_ranks.at(0));
    const std::string record = encode_peer(self);
    if (has_local_peers(facts)) {
        doctor_put(record_key, false, record.data(), record.size());
    }
    if (spans_hosts(facts)) {
        const std::uint64_t bits = state.digest.pack();
        doctor_put(digest_key, true, &bits, sizeof bits);
    }
    if (speaks_for_host) {
        doctor_put(host_key, true, record.data(), record.size());
    }
}

void read_from_peers()
{
    guarded([] {
        Session &state = session();
        Facts &facts = state.facts;
        PmixSource source(state.local_ranks);
        state.exchanged = true;
        if (spans_hosts(facts) && !doctor_exchange_is_complete()) {
            facts.not_checked.emplace_back("ranks on other hosts, since their data is fetched only on demand");
        }
        if (has_local_peers(facts)) {
            read_local_peers(source, {state.local_ranks[is_local_leader() ? 1 : 0]}, facts);
        }
        if (!facts.peers.empty() && state.trial_is_safe) {
            probe_single_copy(facts.peers[0], facts);
        }
    });
}

void compare_with_first_rank()
{
    guarded([] {
        Session &state = session();
        Facts &facts = state.facts;
        PmixSource source(state.local_ranks);
        const bool known = state.standing.like_first || state.standing.odd;
        if (!known && state.exchanged && state.digest.leader != 0 && doctor_exchange_is_complete()) {
            state.standing = find_standing(source, state.digest, facts.job.rank);
        }
    });
}

void read_more_peers(const std::vector<int> &local_ranks, const Digest &own, bool with_census, Facts &facts)
{
    PmixSource source(local_ranks);
    read_local_peers(source, local_ranks, facts);
    if (spans_hosts(facts) && doctor_exchange_is_complete()) {
        sample_hosts(source, own, facts);
        if (with_census) {
            take_census(source, facts);
        }
    }
}

} // namespace doctor
