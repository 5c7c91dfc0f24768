// All that the doctor knows about transports and network cards by name. A name that is not here is unknown.
#pragma once

#include "facts/facts.h"

namespace doctor {

enum class Layer { pml, btl, mtl, provider, ucx };

// The kind of hardware that a card is, or that a transport drives.
enum class Network {
    unknown,
    verbs, // for a transport: any card that verbs reaches
    infiniband,
    roce,
    iwarp,
    omnipath,
    efa,
    slingshot,
    other, // a fabric of its own kind, such as Aries
};

enum class OneHost { slowly, well, by_shared_memory };

struct Transport {
    Layer layer;
    char name[12];
    Medium medium; // `none` for one that only assists others, `unknown` for one that leaves it to a lower layer
    Network network = Network::unknown;
    OneHost one_host = OneHost::slowly;
};

// UCX's names include those that only UCX_TLS takes, such as "rc" and "sm".
const Transport *find_transport(Layer layer, std::string_view name);
Medium medium_of(Layer layer, std::string_view name);
// Whether some layer has a transport of that name, in some release.
bool is_transport_name(std::string_view name);
// Open MPI's own colls, which only arrange the pml's messages.
bool is_plain_coll(std::string_view name);
// Whether the components of that name call UCX, libfabric or PSM2.
bool calls_transport_library(std::string_view component);

// The providers that a libfabric name is made of: "verbs;ofi_rxm" or "shm+cxi:lnx".
Strings provider_parts(std::string_view provider);
// The part that reaches furthest. Null if that is not known.
const Transport *main_provider(std::string_view provider);
// The transports that a name in UCX_TLS stands for within a host: itself, unless it is an alias such as "sm".
Strings ucx_local_transports(const std::string &name);

Network network_of(const RdmaDevice &device, const RdmaPort &port);
// Such a network is bought for MPI. Most Ethernet cards offer RDMA that nobody means to use.
bool is_dedicated(Network network);
// UCX passes over iWARP cards.
bool ucx_can_drive(Network network);
// The name under which libibverbs knows the card's provider, or empty for a make that is not known here.
std::string verbs_provider_of(const RdmaDevice &device);

struct Component {
    const char *framework;
    const char *name;
};

// The component that gives a network's full speed.
Component driver_of(Network network);

} // namespace doctor
