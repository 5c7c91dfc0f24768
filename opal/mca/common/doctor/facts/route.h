// How a rank's messages travel. Rules, pml_doctor_expect, the ranks' records and the tool all read this.
#pragma once

#include "facts/transports.h"

namespace doctor {

struct Path {
    Medium medium = Medium::unknown;
    Network network = Network::unknown; // of a fabric
    Strings means;                      // the transports, in their own spelling
};

// Both paths are given whether or not the job has such peers, so that hosts that are set up alike agree.
struct Route {
    Path within;
    Path between;
    bool serves_one_host = false; // known to suit ranks that share a host
};

Route route_of(const Facts &facts);
// For a record or report of a release that sent no route, what the names in it tell.
Route route_of(const Peer &peer);

// Each of these is true only if it is known.
bool uses_fabric(const Facts &facts);
bool hosts_talk_over_tcp(const Facts &facts);
bool local_ranks_talk_slowly(const Facts &facts);

// Whether a btl that has started carries messages. By default btl ofi serves windows only.
bool btl_carries_messages(const Facts &facts, const Candidate &btl);

Strings ucx_transports(const Candidate &candidate);
// False if UCX's list was not heard, or only in part: a transport that is not in it may still be there.
bool ucx_list_is_whole(const Candidate &candidate);
// Whether UCX was heard to have a transport of that medium.
bool ucx_has(const Candidate &candidate, Medium medium);

// "ob1 (tcp)"
std::string describe_transport(const Facts &facts, bool within_host);

} // namespace doctor
