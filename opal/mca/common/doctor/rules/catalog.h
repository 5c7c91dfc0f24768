// The rules and their help text. embed-rules.sh writes the tables from the folders beside this file.
#pragma once

#include "rules/diagnosis.h"

namespace doctor {

struct Rule {
    const char *code;
    void (*apply)(const Facts &facts, Diagnoses &out);
};

struct Family {
    const char *name;
    const char *help; // the family's help file, whole
    const Rule *rules;
    size_t rule_count;
};

// Ends with a null pointer.
extern const Family *const families[];
// Phrases that several rules share.
extern const char *const common_help;

} // namespace doctor
