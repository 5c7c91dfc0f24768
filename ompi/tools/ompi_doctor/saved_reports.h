// Reads saved reports from files and folders.
#pragma once

#include "report/json.h"

#include <functional>

namespace doctor {

// Hands over each report, with the findings of today's rules. Returns a line, "FILE: cause", for each file that
// cannot be read.
Strings read_reports(const Strings &paths, const std::function<void(const Report &)> &take);

} // namespace doctor
