// The costly facts, which only a host's speaker gathers. What does not answer in time is listed as not checked.
#pragma once

#include "report/finding.h"
#include "speak/utterance.h"

#include <memory>

namespace doctor {

// The local ranks that stood in the same election, and whom the message is therefore about.
void gather_members(Utterance &utterance, const std::shared_ptr<const Election> &election, double patience);
void gather_costly_facts(Utterance &utterance, const Needs &needs);

// Adds the site's advice and note to findings that will be printed.
void gather_site_advice(Utterance &utterance, Findings &findings);

} // namespace doctor
