// A list names a component that this Open MPI does not have: misspelt, of another series, or never built.
#include "rules/rule.h"
#include "rules/settings/lists.h"

namespace doctor::rules {

static std::string meant_component(const Facts &facts, const std::string &framework, const std::string &name)
{
    std::string renamed = renamed_component(facts, framework, name);
    if (!renamed.empty() || exists_elsewhere(name)) {
        return renamed;
    }
    Strings installed = installed_names(facts, framework);
    if (framework == "btl") {
        installed.emplace_back("vader");
    }
    const std::string nearest =
        nearest_name(starts_with(name, framework + "_") ? name.substr(framework.size() + 1) : name, installed);
    return nearest == "vader" ? shm_btl_name(facts) : nearest;
}

// 4.1 still has a btl sm, which only says that it is gone.
static bool is_usable_name(const Facts &facts, const std::string &framework, const std::string &name)
{
    return name == "doctor" || (find_candidate(facts, framework, name) != nullptr &&
                                !(framework == "btl" && name == "sm" && name != shm_btl_name(facts)));
}

// Open MPI complains of a name that it lacks, unless it never opens that list. So the job has it, seen or not.
static bool was_accepted(const Facts &facts, const std::string &framework, const std::string &name)
{
    return facts.phase >= Phase::ready && framework != "mtl" && !component_list(facts, framework).excludes &&
           exists_elsewhere(name) && find_candidate(facts, framework, name) == nullptr &&
           !said_anywhere(facts, {"find-available:not-valid"});
}

static void judge_list(const Facts &facts, const Setting &setting, Diagnoses &out)
{
    const std::string framework = short_name(setting.name);
    const NameList list = component_list(facts, framework);
    NameList mended{list.excludes, {}};
    Strings unknown;
    Strings meant;
    for (const std::string &given : list.names) {
        // Some people separate names by blanks, colons or semicolons.
        for (const std::string &name : split(given, " :;")) {
            const bool usable = is_usable_name(facts, framework, name) || was_accepted(facts, framework, name);
            const std::string better = usable ? name : meant_component(facts, framework, name);
            // Sites exclude what other builds have, and "^sm" of 4.1 means just what it says.
            if (list.excludes && name == given && (better.empty() || exists_elsewhere(name))) {
                add_unique(mended.names, name);
                continue;
            }
            if (!usable || name != given) {
                add_unique(unknown, given);
            }
            if (!better.empty()) {
                add_unique(mended.names, better);
            }
            if (!better.empty() && better != given) {
                add_unique(meant, better);
            }
        }
    }
    if (unknown.empty() || contains(join(list.names), "^")) {
        return;
    }

    const Severity severity = list.excludes ? Severity::warning : cost_of_rejected_list(facts, framework);
    Diagnosis &d = out.add(severity, framework + " list").job_wide();
    d.with({{"framework", framework}, {"name", shorten(unknown[0], 60)}, {"version", facts.job.open_mpi}});
    if (list.excludes) {
        d.headline("exclusion");
    }
    d.cite(&setting);
    if (!meant.empty()) {
        const bool renamed = !renamed_component(facts, framework, unknown[0]).empty();
        d.evidence(renamed ? "renamed" : "nearest", {{"meant", join(meant, ",")}});
    } else if (unknown[0] == "openib" && !series_of(facts).has_openib_and_pt2pt) {
        d.evidence("openib");
    }
    for (const char *other : {"pml", "mtl", "btl"}) {
        if (meant.empty() && find_candidate(facts, other, unknown[0]) != nullptr) {
            d.evidence("other-framework", {{"other", other}});
        }
    }
    d.evidence("installed", {{"installed", join(installed_names(facts, framework))}});

    const bool drops_a_network =
        meant.empty() && exists_elsewhere(unknown[0]) && is_one_of(framework, {"pml", "mtl", "btl"});
    if (drops_a_network) {
        d.blame({facts.host.name}); // the name is sound, and other hosts may have the component
    }
    if (drops_a_network && framework == "btl") {
        mended = mended.with("self").with(shm_btl_name(facts));
        mended = spans_hosts(facts) ? mended.with("tcp") : mended;
    }
    if (drops_a_network && spans_hosts(facts)) {
        d.evidence("may-fall-to-tcp");
    }
    Remedy &remedy = fix_by_changing(d, setting, mended.text());
    if (framework == "mtl" && mended.names.empty() && severity == Severity::error) {
        remedy.mca("pml", "");
    }
}

void unknown_component(const Facts &facts, Diagnoses &out)
{
    for (const Setting *setting : list_settings(facts)) {
        judge_list(facts, *setting, out);
    }
}

} // namespace doctor::rules
