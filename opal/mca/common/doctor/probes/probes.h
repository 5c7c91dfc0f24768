// Probes fill in facts. Cheap ones run in every job; costly ones once per host, when there is something
// to report or to save.
#pragma once

#include "facts/facts.h"
#include "probes/machine.h"

namespace doctor {

// Cheap: system calls only.
void probe_process(const Machine &machine, Facts &facts);
// Cheap: who the launcher is, from the environment.
void probe_launcher(const char *const *environment, Facts &facts);
// Cheap: the libraries of note that are loaded now, added to those seen before.
void probe_loaded_libraries(Facts &facts);
// Cheap: addresses only. Needs a descriptor for an instant.
void probe_interfaces(Facts &facts);
// Cheap: two files a port.
void probe_rdma_ports(const Machine &machine, Facts &facts);
// Cheap. Call it before anything pins memory, since under a seccomp filter it forks.
bool single_copy_trial_is_safe();
void probe_single_copy(const Peer &peer, Facts &facts);

// Cheap, but worth doing only in a container.
void probe_launcher_user(const Machine &machine, Facts &facts);

// Costly: /proc, /sys and /dev.
void probe_host(const Machine &machine, Facts &facts);
void probe_rdma(const Machine &machine, Facts &facts);
void probe_ancestors(const Machine &machine, Facts &facts);
// Costly, and may block on shared storage: files that would not load, and copies of missing libraries.
void probe_files(const Machine &machine, Facts &facts);

FileCheck check_library_file(const Machine &machine, const std::string &path);

// This process's connections that wait for an answer and are set up as the MPI stack sets up its own.
std::vector<Connection> unanswered_connections(const Machine &machine);
// Its connections to the ports of local X displays.
std::vector<Connection> display_connections(const Machine &machine);

} // namespace doctor
