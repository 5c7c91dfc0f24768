// Watches each framework load and open its components, and enters them as candidates.
#pragma once

#include "support/text.h"

namespace doctor {

void watch_frameworks();
// Enters the candidates of frameworks that are only registered, as in ompi_info.
void survey_frameworks();

std::optional<std::string> registered_value(const char *name);
// Compares the settings with every name that has been registered so far.
void match_settings();

} // namespace doctor
