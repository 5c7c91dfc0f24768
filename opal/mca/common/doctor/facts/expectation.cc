#include "facts/expectation.h"

#include "facts/queries.h"

namespace doctor {
namespace {

std::optional<Unmet> judge(const Facts &facts, const std::string &term)
{
    const std::string key(trim(before(term, "=")));
    std::string wanted(trim(between(term, "=", "")));
    const Candidate *pml = winner(facts, "pml");
    if (term == "rdma") {
        const bool unknown = pml == nullptr || (pml->name == "ucx" && pml->resources.empty()) ||
                             (pml->name == "cm" && winner(facts, "mtl") == nullptr);
        if (uses_rdma(facts)) {
            return std::nullopt;
        }
        return Unmet{term, unknown ? Unmet::Why::cannot_tell : Unmet::Why::otherwise, ""};
    }
    if (wanted.empty() || !is_one_of(key, {"pml", "mtl", "btl", "provider"})) {
        return Unmet{term, Unmet::Why::not_understood, ""};
    }

    Strings actual = key == "btl" && !pml_is(facts, "ob1") ? Strings{} : started_names(facts, key);
    if (key == "provider") {
        // A layered provider, such as "verbs;ofi_rxm", answers to either name.
        actual = split(winning_provider(facts), ";");
        actual.push_back(winning_provider(facts));
    }
    wanted = key == "btl" && is_one_of(wanted, {"sm", "vader"}) ? shm_btl_name(facts) : wanted;
    if (has(actual, wanted)) {
        return std::nullopt;
    }
    const bool unwatched =
        is_one_of(key, {"mtl", "provider"}) && pml_is(facts, "cm") && winner(facts, "mtl") == nullptr;
    return Unmet{term, unwatched ? Unmet::Why::cannot_tell : Unmet::Why::otherwise,
                 key == "provider" ? winning_provider(facts) : join(actual)};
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
