// Judgements that the rules about network cards share.
#pragma once

#include "rules/rule.h"

namespace doctor::rules {

// What keeps a port from being used, in the order in which a program meets them.
enum class Obstacle { port_down, no_access, no_ucx_module, no_provider, wrong_gid, none };

// A port that the job wanted and did not get.
struct LostPort {
    const RdmaDevice *device = nullptr;
    const RdmaPort *port = nullptr;
    Obstacle obstacle = Obstacle::none;
    Severity severity = Severity::note;
    const Candidate *user = nullptr; // the component that looked for it, if one did
    Quote complaint;
};

// Of the ports that the settings allow, the one nearest to working: an uncabled second port explains nothing.
LostPort find_lost_port(const Facts &facts);
// Starts its diagnosis, with the words {device} and {port}.
Diagnosis &report_lost_port(const LostPort &lost, const Facts &facts, Diagnoses &out);
// Adds the ways to get the job running while the port stays as it is.
void work_around(const LostPort &lost, const Facts &facts, Diagnosis &diagnosis);

std::string port_name(const RdmaDevice &device, const RdmaPort &port); // "mlx5_0:1"
bool is_omnipath(const RdmaDevice &device);
// The network devices that pml ucx found, such as "mlx5_0:1" and "eth0".
Strings ucx_network_devices(const Candidate &ucx, bool only_rdma);
// The name under which libibverbs knows the device's provider, or empty for a make that is not known here.
std::string verbs_provider_of(const RdmaDevice &device);

// Whether it is the user's own setting, and not the site's.
bool is_users_own(const Setting *setting);
// Whether the user's own settings rule out every RDMA path.
bool chose_no_rdma(const Facts &facts);
// Too low for any RDMA stack. The usual defaults are 64 KiB and 8 MiB.
bool memlock_is_low(const Facts &facts);
// Whether the card refused a resource, going by the errno in a library's line.
bool says_out_of_resources(std::string_view text);

// mtl ofi and btl ofi, in that order, as far as they are there.
std::vector<const Candidate *> ofi_candidates(const Facts &facts);
// Whether one of the files on the stack of a crash has one of these in its name.
bool crashed_through(const Facts &facts, Choices names);
bool is_switched_on(std::string_view value);

} // namespace doctor::rules
