// Decides which ranks read which peers, so that the work stays bounded however large the job.
#pragma once

#include "facts/peers.h"

namespace doctor {

// Answers at once, with nothing for a rank that has no doctor or whose data has not arrived.
class PeerSource {
public:
    virtual ~PeerSource() = default;
    virtual std::optional<Digest> digest(int rank) = 0;
    virtual std::optional<Peer> host_record(int leader) = 0;
    virtual std::optional<Peer> local_record(int rank) = 0;
};

struct Standing {
    bool like_first = false; // selected and set up as rank 0 is
    bool odd = false;        // selected otherwise than rank 0
    bool first_odd = false;  // and no lower host did: this host speaks for the job
};

// One read for a rank that is like rank 0. An odd one looks down to the next odd rank: through the nearby ranks,
// and then at each host's last rank and the one in its own place there.
Standing find_standing(PeerSource &source, const Digest &own, int own_rank);

// Adds the local ranks to the facts, grouped, up to a fixed number of groups.
void read_local_peers(PeerSource &source, const std::vector<int> &ranks, Facts &facts);

// Adds a few other hosts: the first, the next, and those of the ranks that error lines name.
void sample_hosts(PeerSource &source, const Digest &own, Facts &facts);

// Reads every rank's digest, and adds the groups of equal ranks.
void take_census(PeerSource &source, Facts &facts);

} // namespace doctor
