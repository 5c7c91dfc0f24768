// What the rules of this family share. They judge Facts::hosts, which no job has: only `ompi_doctor check` fills it.
#pragma once

#include "facts/transports.h"
#include "rules/rule.h"

namespace doctor::rules {

// Hosts with the same fault share one diagnosis. Returns it if it is new, and so still needs its words.
inline Diagnosis *find_unfit(Diagnoses &out, const Host &host, const std::string &fault)
{
    if (Diagnosis *known = find_in(out.all, [&](const Diagnosis &d) { return d.subject == fault; })) {
        known->hosts.push_back(host.name);
        return nullptr;
    }
    Diagnosis &d = out.add(Severity::error, fault);
    d.ranks = "";
    d.hosts = {host.name};
    return &d;
}

struct NodePort {
    const RdmaDevice *device;
    const RdmaPort *port;

    std::string name() const { return port_name(*device, *port); }
    bool is_active() const { return starts_with(port->state, "ACTIVE"); }
    bool is_for_mpi() const { return is_dedicated(network_of(*device, *port)); }
};

inline std::vector<NodePort> ports_of(const Host &host)
{
    std::vector<NodePort> ports;
    for (const RdmaDevice &device : host.rdma) {
        for (const RdmaPort &port : device.ports) {
            ports.push_back({&device, &port});
        }
    }
    return ports;
}

inline bool has_active_fabric(const Host &host)
{
    return any_in(ports_of(host), [](const NodePort &port) { return port.is_for_mpi() && port.is_active(); });
}

// Containers, virtual machines and tunnels make interfaces that come and go.
inline bool leads_to_other_hosts(const Interface &interface)
{
    return interface.name != "lo" && interface.has_link &&
           !starts_with_any(interface.name, {"docker", "br-", "virbr", "lxcbr", "lxdbr", "podman", "cni", "flannel"});
}

} // namespace doctor::rules
