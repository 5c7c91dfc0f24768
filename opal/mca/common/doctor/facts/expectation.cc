#include "facts/expectation.h"

#include "facts/queries.h"

namespace doctor {
namespace {

// What the job has for a key, or nothing if that was not heard.
std::optional<Strings> actual_names(const Facts &facts, const std::string &key)
{
    const std::string pml = winner_name(facts, "pml");
    if (pml.empty() || key == "pml") {
        return pml.empty() ? std::nullopt : std::optional(Strings{pml});
    }
    if (pml != (key == "btl" ? "ob1" : "cm")) {
        return Strings{};
    }
    Strings names = started_names(facts, key == "btl" ? "btl" : "mtl");
    if (key == "provider" && !names.empty()) {
        if (names[0] != "ofi") {
            return Strings{};
        }
        // A layered provider, such as "verbs;ofi_rxm", answers to each of its names.
        names = provider_parts(winning_provider(facts));
        if (names.size() > 1) {
            names.push_back(winning_provider(facts));
        }
    }
    return names.empty() ? std::nullopt : std::optional(names);
}

std::optional<Unmet> judge(const Facts &facts, const std::string &term)
{
    if (term == "rdma") {
        const Medium medium = route_of(facts).between.medium;
        if (medium == Medium::fabric) {
            return std::nullopt;
        }
        return Unmet{term, medium == Medium::unknown ? Unmet::Why::cannot_tell : Unmet::Why::otherwise};
    }
    const std::string key(trim(before(term, "=")));
    std::string wanted(trim(between(term, "=", "")));
    if (wanted.empty() || !is_one_of(key, {"pml", "mtl", "btl", "provider"})) {
        return Unmet{term, Unmet::Why::not_understood};
    }
    wanted = key == "btl" && is_one_of(wanted, {"sm", "vader"}) ? shm_btl_name(facts) : wanted;
    const std::optional<Strings> actual = actual_names(facts, key);
    if (actual && has(*actual, wanted)) {
        return std::nullopt;
    }
    return Unmet{term, actual ? Unmet::Why::otherwise : Unmet::Why::cannot_tell};
}

} // namespace

std::vector<Unmet> unmet_expectations(const Facts &facts)
{
    std::vector<Unmet> unmet;
    for (const std::string &term : split(lower(facts.job.expect), ",")) {
        if (const auto verdict = judge(facts, term)) {
            unmet.push_back(*verdict);
        }
    }
    return unmet;
}

} // namespace doctor
