// A site's own advice: the file that pml_doctor_site_advice names, with a topic for each code.
#pragma once

#include "report/finding.h"

namespace doctor {

struct SiteAdvice {
    std::map<std::string, Strings> topics; // by code
    std::string error;                     // why none of the file could be used
    Strings flaws;                         // what will never be shown, and why
};

// The format is show_help's: "[code]" starts a topic, and a line that starts with # is a comment.
SiteAdvice parse_site_advice(const AdviceFile &file);

// The note follows errors only. A finding for which there is nothing keeps what it had.
void add_site_advice(const SiteAdvice &advice, const std::string &note, Findings &findings);

} // namespace doctor
