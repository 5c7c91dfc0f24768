// What every job learns about itself as it starts: its options, its settings and its place in the job.
#pragma once

#include <string>

namespace doctor {

std::string text_of(const char *text);
void report_bad_value(const char *name, const char *value, const char *valid);

// Forgets any earlier session.
void gather_first_facts();
// Names the ranks' meeting place and the report files. Repeat it once the launcher has named the job.
void name_places(const std::string &launcher_job);
// Needs the launcher to have been reached.
void learn_place_in_job();

} // namespace doctor
