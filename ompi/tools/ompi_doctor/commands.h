// The tool's commands. Each returns its exit status, and throws std::runtime_error on bad usage or input.
#pragma once

#include "support/text.h"

namespace doctor {

enum ExitStatus { nothing_wrong = 0, has_findings = 1, bad_usage = 2 };

int run_env();
int run_launch(const Strings &line);
int run_explain(const std::string &code, bool as_markdown);

} // namespace doctor
