// Turns what libraries log into a bounded number of facts.
#pragma once

#include "facts/selection.h"

namespace doctor {

constexpr size_t most_log_lines = 24;
constexpr size_t longest_log_line = 600;

// One line, without the "path/file.c:123:" that components put in front.
std::string tidy_log_line(std::string_view text);

// The opening sentence and the labelled details of a stock help message; the rest is general advice.
std::string condense_help(std::string_view text);

// Keeps distinct lines, and prefers the grave ones. Returns whether the line was added.
bool add_log_line(std::vector<LogLine> &log, const LogLine &line);

} // namespace doctor
