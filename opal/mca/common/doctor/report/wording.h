// Turns a diagnosis into a finding, with the phrases of its help topic.
#pragma once

#include "rules/diagnosis.h"

namespace doctor {

Finding put_into_words(const Diagnosis &diagnosis, const Facts &facts);

// Fills a fix's `how` and `paste` from its variables, in the form that works for this launch.
void spell_out(Fix &fix, const Facts &facts);

} // namespace doctor
