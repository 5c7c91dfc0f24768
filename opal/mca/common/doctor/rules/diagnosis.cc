#include "rules/diagnosis.h"

#include "rules/rule.h"

namespace doctor {

Word Word::phrase(const char *key, const std::string &phrase_key)
{
    Word word(key, phrase_key);
    word.is_phrase = true;
    return word;
}

Remedy &Remedy::set(const std::string &variable, const std::string &value)
{
    fix.set[variable] = value;
    return *this;
}

Remedy &Remedy::mca(const std::string &name, const std::string &value)
{
    return set(mca_variable(name), value);
}

Remedy &Remedy::unset(const std::string &variable)
{
    add_unique(fix.unset, variable);
    return *this;
}

Remedy &Remedy::options(const Strings &words)
{
    fix.options = words;
    return *this;
}

Remedy &Remedy::admin()
{
    fix.needs_admin = true;
    return *this;
}

Remedy &Remedy::command(const std::string &line)
{
    fix.paste.push_back(line);
    return *this;
}

Diagnosis &Diagnosis::with(const Words &more)
{
    words.insert(words.end(), more.begin(), more.end());
    return *this;
}

Diagnosis &Diagnosis::headline(const std::string &key)
{
    headline_key = "headline." + key;
    return *this;
}

Diagnosis &Diagnosis::at_depth(Depth how_deep)
{
    depth = how_deep;
    return *this;
}

Diagnosis &Diagnosis::affects(const std::string &other_subject)
{
    affected.push_back(other_subject);
    return *this;
}

Diagnosis &Diagnosis::job_wide()
{
    is_job_wide = true;
    return *this;
}

Diagnosis &Diagnosis::evidence(const std::string &key, const Words &own)
{
    evidences.push_back({"evidence." + key, own});
    return *this;
}

Diagnosis &Diagnosis::quote(const Quote &said)
{
    if (!said) {
        return *this;
    }
    const bool own_words = said.candidate != nullptr && said.line->source == "Open MPI";
    return evidence("said", {{"who", own_words ? label(*said.candidate) : said.line->source},
                             {"text", shorten(said.line->text, 240)}});
}

Diagnosis &Diagnosis::blame(const Strings &culprits)
{
    at_fault = culprits;
    return *this;
}

Diagnosis &Diagnosis::cite(const Setting *setting)
{
    if (setting == nullptr) {
        return *this;
    }
    cites_only_users_settings = cites_only_users_settings.value_or(true) && rules::is_users_own(setting);
    const char *const keys[] = {"set-in-environment", "set-on-command-line", "set-in-file", "set-in-file"};
    const std::string value = shorten(setting->value, 160);
    const bool plain = !value.empty() && !contains(value, " ") && printable(value) == value;
    return evidence(keys[static_cast<int>(setting->origin)], {{"name", short_name(setting->name)},
                                                              {"value", plain ? value : "\"" + value + "\""},
                                                              {"file", setting->file},
                                                              {"line", setting->line}});
}

Diagnosis &Diagnosis::cite(const Library *library)
{
    if (library == nullptr) {
        return *this;
    }
    const std::string name = library->name == "libucp" ? "UCX" : library->name;
    return evidence("loaded-from",
                    {{"library", std::string(trim(name + " " + library->version))}, {"path", library->path}});
}

Remedy &Diagnosis::fix(const std::string &key, const Words &own)
{
    return remedies.emplace_back(Remedy{{"fix." + key, own}, {}});
}

Diagnosis &Diagnoses::add(Severity severity, const std::string &subject)
{
    Diagnosis &diagnosis = all.emplace_back();
    diagnosis.severity = severity;
    diagnosis.subject = subject;
    return diagnosis;
}

} // namespace doctor
