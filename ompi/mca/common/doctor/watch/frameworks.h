// Watches each framework load and open its components, and enters them as candidates.
#pragma once

#include "watch/watch.h"

namespace doctor {

void watch_frameworks(const Watch &watch);
// Enters the candidates of frameworks that are only registered, as in ompi_info.
void survey_frameworks(Journal &journal);

} // namespace doctor
