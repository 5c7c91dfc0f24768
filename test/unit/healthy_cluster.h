// Builds the facts of one rank of a healthy job, on a cluster of a shape that a seed picks.
#pragma once

#include "facts/facts.h"

namespace doctor {

struct HealthyCluster {
    std::string shape; // in words, for a test that fails
    std::string kind;  // its network and the way in which the job uses it
    Facts facts;
};

HealthyCluster healthy_cluster(unsigned seed);

} // namespace doctor
