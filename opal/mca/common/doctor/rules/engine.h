// Facts in, findings out.
#pragma once

#include "report/finding.h"

namespace doctor {

// Runs every rule, folds consequences under their causes, and puts the gravest first.
// Diagnoses below `least` or with an ignored code are left out.
Findings diagnose(const Facts &facts, const Strings &ignored = {}, Severity least = Severity::note);

} // namespace doctor
