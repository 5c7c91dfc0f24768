// UCX 1.21 takes names without a port and lists that start with ^ (ucp/core/ucp_context.c), and 1.22 takes ranges
// (ucs/config/parser.c).
#include "facts/ucx_devices.h"

#include "facts/queries.h"

namespace doctor {
namespace {

bool matches(std::string_view entry, std::string_view name)
{
    const std::string head = before(entry, "[");
    const std::string tail = between(entry, "]", "");
    if (head == entry || !starts_with(name, head) || !ends_with(name.substr(head.size()), tail)) {
        return entry == name;
    }
    const auto number = to_number(name.substr(head.size(), name.size() - head.size() - tail.size()));
    const auto first = to_number(between(entry, "[", "-"));
    const auto last = to_number(between(between(entry, "[", "]"), "-", ""));
    return number && first && last && *first <= *number && *number <= *last;
}

} // namespace

bool entry_names_port(std::string_view entry, const RdmaDevice &device, const RdmaPort &port)
{
    return matches(entry, port_name(device, port)) || matches(entry, device.name);
}

bool entry_names_rdma(const Facts &facts, std::string_view entry)
{
    return contains(entry, ":") || !verbs_provider_of({std::string(entry)}).empty() ||
           any_in(facts.host.rdma, [&](const RdmaDevice &device) { return matches(entry, device.name); });
}

bool ucx_may_use_port(const Facts &facts, const RdmaDevice &device, const RdmaPort &port)
{
    const NameList list = NameList::parse(setting_value(facts, "UCX_NET_DEVICES"));
    const auto names_it = [&](const std::string &entry) { return entry_names_port(entry, device, port); };
    return list.names.empty() || has(list.names, "all") || any_in(list.names, names_it) != list.excludes;
}

} // namespace doctor
