#include "rules/hardware.h"

namespace doctor::rules {

bool names_rdma(std::string_view ucx_transport)
{
    return is_one_of(ucx_transport, {"ib", "all"}) || is_rdma_transport(before(trim(ucx_transport, "\\"), ":"));
}

bool lists_only(const Setting *setting, bool (*test)(std::string_view))
{
    const NameList list = NameList::parse(setting != nullptr ? setting->value : "");
    return !list.excludes && !list.names.empty() && std::all_of(list.names.begin(), list.names.end(), test);
}

const Setting *provider_list(const Facts &facts)
{
    return find_in(facts.settings, [](const Setting &setting) {
        return setting.name == "FI_PROVIDER" || ends_with(setting.name, "_ofi_provider_include");
    });
}

static bool ucx_settings_allow_rdma(const Facts &facts)
{
    const NameList transports = NameList::parse(setting_value(facts, "UCX_TLS"));
    const Strings devices = split(setting_value(facts, "UCX_NET_DEVICES"), ",");
    const bool by_transport = transports.excludes ? !has(transports.names, "ib") && !has(transports.names, "ud")
                                                  : transports.names.empty() || any_in(transports.names, names_rdma);
    return by_transport && (devices.empty() || any_in(devices, [](const std::string &name) {
                                return name == "all" || contains_any(name, {":", "^"});
                            }));
}

bool is_omnipath(const RdmaDevice &device)
{
    return starts_with_any(device.name, {"hfi1", "opa"});
}

Strings ucx_network_devices(const Candidate &ucx, bool only_rdma)
{
    Strings devices;
    for (const std::string &resource : ucx.resources) {
        const std::string transport = before(resource, "/");
        if (is_rdma_transport(transport) || (!only_rdma && transport == "tcp")) {
            add_unique(devices, between(resource, "/", ""));
        }
    }
    return devices;
}

std::string verbs_provider_of(const RdmaDevice &device)
{
    // Software devices have no driver, and udev may have renamed the others.
    const std::string &make = device.driver.empty() ? device.name : device.driver;
    for (const char *provider : {"mlx4", "mlx5", "efa", "rxe", "siw", "cxgb4", "erdma", "mana", "hns"}) {
        if (starts_with(make, provider)) {
            return provider;
        }
    }
    const Dictionary others = {{"bnxt_en", "bnxt_re"}, {"ice", "irdma"}, {"qede", "qedr"}};
    return others.count(make) > 0 ? others.at(make) : "";
}

bool is_users_own(const Setting *setting)
{
    return setting != nullptr && (setting->file.empty() || contains(setting->file, "/.openmpi/"));
}

bool chose_no_rdma(const Facts &facts)
{
    const auto own_list_bars = [&](const char *framework, const char *name) {
        return is_users_own(find_mca(facts, framework)) && !component_list(facts, framework).allows(name);
    };
    const bool names_tcp = is_users_own(find_mca(facts, "btl")) && pml_is(facts, "ob1") &&
                           lists_only(find_mca(facts, "btl"),
                                      [](std::string_view name) {
                                          return is_one_of(name, {"self", "sm", "vader", "smcuda", "tcp"});
                                      }) &&
                           has(component_list(facts, "btl").names, "tcp");
    const bool slow_provider =
        is_users_own(provider_list(facts)) && pml_is(facts, "cm") &&
        lists_only(provider_list(facts), [](std::string_view name) { return !is_rdma_provider(name); });
    const bool bars_ucx = own_list_bars("pml", "ucx") && (pml_is(facts, "ob1") || own_list_bars("pml", "cm"));
    return bars_ucx || names_tcp || slow_provider || !ucx_settings_allow_rdma(facts);
}

bool memlock_is_low(const Facts &facts)
{
    return facts.host.memlock.soft >= 0 && facts.host.memlock.soft <= 64LL << 20U;
}

bool says_out_of_resources(std::string_view text)
{
    return contains_any(text, {"Cannot allocate memory", "Out of memory", "Resource temporarily unavailable",
                               "No space left on device"});
}

std::vector<const Candidate *> ofi_candidates(const Facts &facts)
{
    std::vector<const Candidate *> found;
    for (const char *framework : {"mtl", "btl"}) {
        if (const Candidate *candidate = find_candidate(facts, framework, "ofi")) {
            found.push_back(candidate);
        }
    }
    return found;
}

void fix_by_leaving_card(Diagnosis &diagnosis, const Facts &facts, const Candidate &candidate)
{
    const size_t earlier = diagnosis.remedies.size();
    fix_by_excluding(diagnosis, facts, candidate);
    const Candidate *btl = find_candidate(facts, "btl", "ofi");
    if (diagnosis.remedies.size() == earlier || btl == nullptr || !is_rdma_provider(btl->provider)) {
        return;
    }
    Remedy &remedy = diagnosis.remedies.back();
    const auto widened = remedy.fix.set.find(mca_variable("btl"));
    const NameList btls =
        widened != remedy.fix.set.end() ? NameList::parse(widened->second) : component_list(facts, "btl");
    remedy.mca("btl", btls.without("ofi").text());
}

bool crashed_through(const Facts &facts, Choices names)
{
    return any_in(facts.failure.frames, [&](const std::string &file) { return contains_any(base_name(file), names); });
}

bool is_switched_on(std::string_view value)
{
    return is_one_of(lower(value), {"1", "y", "yes", "on", "true", "enabled"});
}

} // namespace doctor::rules
