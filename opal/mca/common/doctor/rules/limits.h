// What the rules about resource limits share.
#pragma once

#include "rules/diagnosis.h"

namespace doctor::rules {

// The size that a library's line says it asked for, or 0.
long long bytes_asked_for(std::string_view line);

// One limit, as each place that can set it spells it.
struct LimitNames {
    const char *systemd;     // "LimitMEMLOCK"
    const char *grid_engine; // "H_MEMORYLOCKED"
    const char *value;       // a roomy one, for both
};

// A batch system's daemon passes on its own limits, and limits.conf does not reach it. Adds the fix for that daemon.
// False if the job is under no batch system.
bool fix_limit_of_batch_system(Diagnosis &diagnosis, const Facts &facts, const LimitNames &names);
bool is_under_slurm(const Facts &facts);

} // namespace doctor::rules
