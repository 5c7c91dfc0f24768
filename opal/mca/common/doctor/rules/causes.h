// The order of causes: which diagnoses follow from which, so that one fault gives one message.
#pragma once

#include "rules/diagnosis.h"

namespace doctor {

struct Causation {
    std::string cause;
    Depth least_depth = Depth::unknown; // that the cause must have reached
    Strings consequences;
};

std::vector<Causation> order_of_causes();

} // namespace doctor
