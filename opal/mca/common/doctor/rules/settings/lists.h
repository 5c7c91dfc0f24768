// What the rules about component lists share.
#pragma once

#include "rules/rule.h"

namespace doctor::rules {

// The frameworks whose list is set, and whose installed components are known.
inline std::vector<const Setting *> list_settings(const Facts &facts)
{
    std::vector<const Setting *> lists;
    for (const char *framework : {"pml", "mtl", "btl", "osc", "coll", "smsc"}) {
        const Setting *setting = find_mca(facts, framework);
        if (setting != nullptr &&
            any_in(facts.candidates, [&](const Candidate &c) { return c.framework == framework; })) {
            lists.push_back(setting);
        }
    }
    return lists;
}

// A list that Open MPI rejects ends MPI_Init, except that of the mtls, which only costs pml cm.
inline Severity cost_of_rejected_list(const Facts &facts, const std::string &framework)
{
    const bool fatal = list_rejected(facts, framework) || (framework == "mtl" && no_pml_left(facts)) ||
                       (facts.phase == Phase::survey && framework != "mtl");
    return fatal ? Severity::error : Severity::warning;
}

// What a component or its variables are called in the running series, if that has changed.
inline std::string renamed_component(const Facts &facts, const std::string &framework, const std::string &name)
{
    if (framework == "btl" && is_one_of(lower(name), {"sm", "vader", "shm"})) {
        return shm_btl_name(facts);
    }
    return framework == "osc" && name == "pt2pt" && !series_of(facts).has_openib_and_pt2pt ? "rdma" : "";
}

// Only to tell a component that another build has from a misspelling. Valid names come from the facts.
inline bool exists_elsewhere(std::string_view name)
{
    return is_transport_name(name) || is_one_of(name, {"pt2pt", "rdma", "hcoll", "ucc", "fca", "cuda", "han", "adapt",
                                                       "xhc", "acoll", "xpmem", "knem"});
}

} // namespace doctor::rules
