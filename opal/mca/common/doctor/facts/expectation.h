// pml_doctor_expect: a comma-separated list of "rdma" and of pml=, mtl=, btl= and provider= terms.
#pragma once

#include "facts/facts.h"

namespace doctor {

struct Unmet {
    enum class Why { otherwise, cannot_tell, not_understood };

    std::string term;
    Why why = Why::otherwise;
};

std::vector<Unmet> unmet_expectations(const Facts &facts);

} // namespace doctor
