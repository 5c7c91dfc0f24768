// Facts in, findings out.
#pragma once

#include "report/finding.h"

namespace doctor {

struct Assessment {
    Findings findings; // gravest first, without the consequences of one another
    Needs needs;       // the probes after which the rules could say more
};

// Findings below `least` or with an ignored code are left out.
Assessment assess(const Facts &facts, const Strings &ignored = {}, Severity least = Severity::note);
// For facts to which nothing can be added.
Findings diagnose(const Facts &facts, const Strings &ignored = {}, Severity least = Severity::note);

} // namespace doctor
