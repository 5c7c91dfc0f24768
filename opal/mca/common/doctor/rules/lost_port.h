// Which RDMA port a job wanted and did not get, and why. Five diagnoses with one symptom share this.
#pragma once

#include "rules/hardware.h"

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
    bool is_one_rail = false; // the job has other ports
};

// Of the ports that the settings allow, the one nearest to working: an uncabled second port explains nothing.
LostPort find_lost_port(const Facts &facts);
// Starts its diagnosis, with the words {device} and {port}.
Diagnosis &report_lost_port(const LostPort &lost, const Facts &facts, Diagnoses &out);
// Adds the ways to get the job running while the port stays as it is.
void work_around(const LostPort &lost, const Facts &facts, Diagnosis &diagnosis);

} // namespace doctor::rules
