// UCX_NET_DEVICES, read as UCX reads it.
#pragma once

#include "facts/facts.h"

namespace doctor {

// Whether an entry of the list stands for this port: "mlx5_0:1", or in recent releases "mlx5_0" or "mlx5_[0-3]".
// An older UCX refuses those two forms, but they still tell what the user meant.
bool entry_names_port(std::string_view entry, const RdmaDevice &device, const RdmaPort &port);
// Whether an entry stands for any RDMA port, of this host or another.
bool entry_names_rdma(const Facts &facts, std::string_view entry);
// Whether the list in force, if any, lets UCX use the port.
bool ucx_may_use_port(const Facts &facts, const RdmaDevice &device, const RdmaPort &port);

} // namespace doctor
