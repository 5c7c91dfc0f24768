// Runs other programs.
#pragma once

#include "facts/facts.h"

namespace doctor {

// The full path of a program on PATH, or empty.
std::string find_program(const std::string &name);

// Replaces this process, with these variables added. Returns only if it cannot, with errno set.
void execute(const Strings &command, const Dictionary &variables);

// A short-lived program's standard output, with these variables added. Empty if it cannot be started.
std::string output_of(const Strings &command, const Dictionary &variables = {});

} // namespace doctor
