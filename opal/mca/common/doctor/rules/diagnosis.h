// What a rule concludes. It holds no sentences, only the keys of phrases in the rule's help topic
// (or in the topic "common") and the words that fill them.
#pragma once

#include "facts/queries.h"
#include "report/finding.h"

#include <list>

namespace doctor {

// How close to the origin of a fault a diagnosis comes. Deeper ones fold shallower ones away.
enum class Depth { unknown, symptom, cause, root };

struct Word {
    Word(const char *key, std::string value) : name(key), text(std::move(value)) {}
    Word(const char *key, long long number) : name(key), text(std::to_string(number)) {}

    std::string name;
    std::string text;
};

using Words = std::vector<Word>;

struct Phrase {
    std::string key;
    Words words;
};

struct Remedy {
    Remedy &set(const std::string &variable, const std::string &value);
    Remedy &mca(const std::string &name, const std::string &value);
    Remedy &unset(const std::string &variable);
    Remedy &admin();
    // A line to paste, for a fix that variables cannot carry out.
    Remedy &command(const std::string &line);

    Phrase phrase;
    Fix fix;
};

struct Diagnosis {
    // Words for the headline, and for every other phrase.
    Diagnosis &with(const Words &more);
    // Picks "headline.KEY" in place of "headline".
    Diagnosis &headline(const std::string &key);
    Diagnosis &at_depth(Depth how_deep);
    // Names a diagnosis that is a consequence of this one.
    Diagnosis &folds(const std::string &other_code);
    Diagnosis &job_wide();

    Diagnosis &evidence(const std::string &key, const Words &own = {});
    // These three add nothing when given nothing.
    Diagnosis &quote(const Quote &said);
    Diagnosis &cite(const Setting *setting);
    Diagnosis &cite(const Library *library);

    // Best first.
    Remedy &fix(const std::string &key, const Words &own = {});

    std::string code;
    Severity severity = Severity::note;
    std::string subject;
    Depth depth = Depth::cause;
    std::string headline_key = "headline";
    Words words;
    std::vector<Phrase> evidences;
    std::list<Remedy> remedies;
    Strings consequences;
    bool is_job_wide = false;
    std::string ranks; // if not those that the facts stand for
    Strings hosts;
};

struct Diagnoses {
    // The subject is what is lost or wrong, such as "pml ucx". Only the best diagnosis of each is kept.
    // Cold, so that the compiler sets the rules' conditions, which every job runs, apart from the rest.
    [[gnu::cold]] Diagnosis &add(Severity severity, const std::string &subject);

    std::list<Diagnosis> all;
};

} // namespace doctor
