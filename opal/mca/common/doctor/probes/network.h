// Looks at this process's TCP connections. Nothing here sends a packet.
#pragma once

#include "probes/machine.h"

#include <netinet/in.h>

namespace doctor {

// "10.0.0.2:1024"
std::string endpoint_text(const sockaddr_in &endpoint);
// Nothing unless that descriptor is a socket whose handshake with that far end has had no answer.
std::optional<Connection> connection_awaiting_answer(int descriptor, const sockaddr_in &far);
// Connections to the ports of local X displays that were made in the last so many seconds, going by their traffic.
std::vector<Connection> display_connections(const Machine &machine, double seconds);

} // namespace doctor
