// Judgements that the rules about network cards share.
#pragma once

#include "rules/rule.h"

namespace doctor::rules {

bool is_omnipath(const RdmaDevice &device);
// The network devices that pml ucx found, such as "mlx5_0:1" and "eth0".
Strings ucx_network_devices(const Candidate &ucx, bool only_rdma);

// The setting that names libfabric's providers, if any.
const Setting *provider_list(const Facts &facts);
// Whether a setting lists providers, all of which have that medium.
bool lists_only_providers(const Setting *setting, Medium medium);
// Whether a component opened that provider, alone or as part of another.
bool opened_provider(const Facts &facts, const Candidate &ofi, std::string_view name);

// Whether the user's own settings rule out every RDMA path.
bool chose_no_rdma(const Facts &facts);
// Whether a setting or an expectation shows that someone means this job to use RDMA, whatever the card.
bool rdma_was_meant(const Facts &facts);

// The best network that this host has up while the job's hosts talk over TCP.
struct IdleFabric {
    Strings ports; // empty if there is none, or the user chose TCP
    Network network = Network::unknown;
    bool is_missed = false; // it is there for MPI, or someone asked for it
};

IdleFabric find_idle_fabric(const Facts &facts);

// Too low for any RDMA stack. The usual defaults are 64 KiB and 8 MiB.
bool memlock_is_low(const Facts &facts);
// Whether the card refused a resource, going by the errno in a library's line.
bool says_out_of_resources(std::string_view text);

// mtl ofi and btl ofi, in that order, as far as they are there.
std::vector<const Candidate *> ofi_candidates(const Facts &facts);
// As fix_by_excluding, but also leaves out btl ofi if ob1 would get to the same card through it.
void fix_by_leaving_card(Diagnosis &diagnosis, const Facts &facts, const Candidate &candidate);
// Whether one of the files on the stack of a crash has one of these in its name.
bool crashed_through(const Facts &facts, Choices names);
bool is_switched_on(std::string_view value);

} // namespace doctor::rules
