// Facts in, diagnoses out.
#pragma once

#include "rules/diagnosis.h"

namespace doctor {

struct Judgement {
    std::list<Diagnosis> diagnoses; // gravest first
    Needs needs;
    Strings broken_rules; // that threw
};

// Runs every rule, and folds consequences under their causes. Diagnoses with an ignored code are left out.
Judgement judge(const Facts &facts, const Strings &ignored);

} // namespace doctor
