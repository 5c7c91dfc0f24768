// Replays the saved facts in test/cases. CODE[.VARIANT].json must give that code, the text of the .txt file
// beside it, and nothing of that code after each of its "look_alikes". DOCTOR_UPDATE=1 rewrites the texts.
#include "report/json.h"
#include "report/text.h"
#include "rules/engine.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "unit/unit.h"

namespace doctor {
namespace {

bool has_code(const Findings &findings, const std::string &code, Severity least)
{
    return any_in(findings, [&](const Finding &finding) { return finding.code == code && finding.severity >= least; });
}

Strings case_names()
{
    Strings names;
    for (const std::string &file : Machine().list(test_path("cases"))) {
        if (ends_with(file, ".json")) {
            names.push_back(file.substr(0, file.size() - 5));
        }
    }
    return names;
}

// A look-alike is pairs of texts to replace in the facts, written as one line of JSON.
Facts look_alike(const Json &facts, const Json &changes, const std::string &why)
{
    std::string text = facts.dump();
    for (size_t i = 0; i + 1 < changes.size(); i += 2) {
        if (!contains(text, changes[i].get<std::string>())) {
            fail_msg("\"%s\" changes %s, which is not in the facts", why.c_str(), changes[i].dump().c_str());
        }
        text = replace_all(text, changes[i].get<std::string>(), changes[i + 1].get<std::string>());
    }
    return facts_from_json(Json::parse(text));
}

void replay(void **state)
{
    const std::string &name = *static_cast<std::string *>(*state);
    const std::string code = before(name, ".");
    const Json saved = Json::parse(test_file("cases/" + name + ".json"));
    const Findings findings = diagnose(facts_from_json(saved.at("facts")));
    std::string text;
    for (const Finding &finding : findings) {
        text += render_finding(finding);
    }
    if (getenv("DOCTOR_UPDATE") != nullptr) {
        std::ofstream(test_path("cases/" + name + ".txt")) << text;
    }
    assert_true(has_code(findings, code, Severity::note));
    assert_false(contains(text, "could not word"));
    assert_text(text, test_file("cases/" + name + ".txt"));

    const Severity least = has_code(findings, code, Severity::warning) ? Severity::warning : Severity::note;
    const Json look_alikes = saved.value("look_alikes", Json::object());
    for (const auto &[why, changes] : look_alikes.items()) {
        if (has_code(diagnose(look_alike(saved["facts"], changes, why)), code, least)) {
            fail_msg("%s fires although %s", code.c_str(), why.c_str());
        }
    }
}

void every_rule_has_a_case_a_look_alike_and_an_explanation(void ** /*state*/)
{
    const Strings names = case_names();
    Strings lacking;
    for (Topic topic : all_topics()) {
        const bool tested = any_in(names, [&](const std::string &name) {
            return before(name, ".") == topic.code &&
                   !Json::parse(test_file("cases/" + name + ".json")).value("look_alikes", Json::object()).empty();
        });
        const bool explained = !any_in(Strings{"title", "meaning", "confirm", "remedy"}, [&](const std::string &key) {
            return topic.phrases[key].empty();
        }) && !common_phrase("tested." + topic.phrases["tested"]).empty();
        if (!tested || !explained) {
            lacking.push_back(topic.code);
        }
    }
    assert_text(join(lacking), "");
}

// The cases cannot reach every branch of every rule, so the keys in the sources are checked too.
void every_phrase_that_a_rule_names_exists(void ** /*state*/)
{
    Strings missing;
    for (const Topic &topic : all_topics()) {
        const std::string source = test_file("../opal/mca/common/doctor/rules/" + topic.family + "/" +
                                             replace_all(topic.code, "-", "_") + ".cc");
        assert_false(source.empty());
        for (const std::string kind : {"headline", "evidence", "fix"}) {
            const std::string call = "." + kind + "(\"";
            for (size_t at = source.find(call); at != std::string::npos; at = source.find(call, at + 1)) {
                const std::string key = kind + "." + before(source.substr(at + call.size()), "\"");
                if (topic.phrases.count(key) == 0 && common_phrase(key).empty()) {
                    missing.push_back(topic.code + " " + key);
                }
            }
        }
    }
    assert_text(join(missing), "");
}

} // namespace
} // namespace doctor

int main()
{
    using namespace doctor;
    Strings names = case_names();
    std::vector<CMUnitTest> tests = {cmocka_unit_test(every_rule_has_a_case_a_look_alike_and_an_explanation),
                                     cmocka_unit_test(every_phrase_that_a_rule_names_exists)};
    for (std::string &name : names) {
        tests.push_back({name.c_str(), replay, nullptr, nullptr, &name});
    }
    return _cmocka_run_group_tests("cases", tests.data(), tests.size(), nullptr, nullptr);
}
