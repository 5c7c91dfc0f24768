#include "rules/lost_port.h"

namespace doctor::rules {
namespace {

bool has_wrong_gid(const Facts &facts, const Candidate &ucx, const RdmaDevice &device, const RdmaPort &port)
{
    // UCX 1.13.1, uct/ib/base/ib_device.c. It is also what a RoCE port without any address gets.
    const Quote said = said_by(&ucx, {"invalid gid["});
    const auto index = to_number(setting_value(facts, "UCX_IB_GID_INDEX"));
    return (said && contains(said.line->text, port_name(device, port))) ||
           (index && !port.gids.empty() && !any_in(port.gids, [&](int gid) { return gid == *index; }));
}

Obstacle obstacle_of(const Facts &facts, const RdmaDevice &device, const RdmaPort &port)
{
    if (is_one_of(port.state, {"DOWN", "INIT", "ARMED"})) {
        return Obstacle::port_down;
    }
    // PSM2 does not go through verbs.
    if (!facts.host.examined || is_omnipath(device)) {
        return Obstacle::none;
    }
    if (device.node.empty() || !device.node_error.empty()) {
        return Obstacle::no_access;
    }
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const bool ucx_looked = ucx != nullptr && !ucx->resources.empty();
    const std::string provider = verbs_provider_of(device);
    if (ucx_looked && provider != "efa" && find_library(facts, "libucp") != nullptr &&
        find_library(facts, "libuct_ib") == nullptr) {
        return Obstacle::no_ucx_module;
    }
    if (!provider.empty() && find_library(facts, "libibverbs") != nullptr &&
        !has(facts.host.verbs_providers, provider)) {
        return Obstacle::no_provider;
    }
    return ucx != nullptr && has_wrong_gid(facts, *ucx, device, port) ? Obstacle::wrong_gid : Obstacle::none;
}

// UCX's "transport 'rc' is not available" or "network device 'mlx5_0:1' is not available".
Quote ucx_complaint(const Candidate *ucx)
{
    const auto misses_rdma = [](const LogLine &line) {
        return line.source == "UCX" && contains(line.text, " not available") &&
               any_in(split(before(line.text, " not available"), "', "),
                      [](const std::string &name) { return names_rdma(name) || contains(name, ":"); });
    };
    return {ucx, ucx != nullptr ? find_in(ucx->log, misses_rdma) : nullptr};
}

// Fills in who wanted a port, and what its loss costs. False if nobody did.
bool judge_loss(const Facts &facts, LostPort &lost)
{
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const Candidate *ofi = find_candidate(facts, "mtl", "ofi");
    const Quote gate_closed = said_by(ucx, {"support level is none"});
    lost.complaint = ucx_complaint(ucx);
    if (!lost.complaint && (uses_rdma(facts) || chose_no_rdma(facts))) {
        return false;
    }
    // Refusing threads, say, ends a job whatever the port's state.
    const bool ucx_found_nothing =
        gate_closed || (lost.complaint && (peer_unreachable(facts) || said_by(ucx, {"no usable transports"})));
    if (ucx_found_nothing && failure_lies_with(facts, *ucx)) {
        lost = {nullptr, nullptr, Obstacle::none, Severity::error, ucx, lost.complaint ? lost.complaint : gate_closed};
    } else if (dropped_out(ofi) && lists_only(provider_list(facts), is_rdma_provider) &&
               !contains_any(provider_list(facts)->value, {"cxi", "gni", "psm2", "opx"})) {
        lost.user = ofi;
        lost.severity = failure_lies_with(facts, *ofi) ? Severity::error : Severity::warning;
    } else {
        lost.user = ucx;
        const bool falls_to_tcp = spans_hosts(facts) && winner(facts, "pml") != nullptr;
        lost.severity = Severity::warning;
        return lost.complaint || falls_to_tcp || facts.phase == Phase::survey;
    }
    return true;
}

} // namespace

LostPort find_lost_port(const Facts &facts)
{
    LostPort lost;
    if (facts.host.rdma.empty() || !judge_loss(facts, lost)) {
        return {};
    }
    const bool by_ucx = lost.user != nullptr && lost.user->name == "ucx";
    const Strings named = split(by_ucx ? setting_value(facts, "UCX_NET_DEVICES") : "", ",");
    const bool any_will_do = named.empty() || has(named, "all") || named[0][0] == '^';
    const Strings found = by_ucx && !any_will_do ? ucx_network_devices(*lost.user, true) : Strings{};
    for (const RdmaDevice &device : facts.host.rdma) {
        for (const RdmaPort &port : device.ports) {
            const std::string name = port_name(device, port);
            const Obstacle obstacle = obstacle_of(facts, device, port);
            const bool is_better =
                lost.port == nullptr || obstacle > lost.obstacle ||
                (obstacle == lost.obstacle && lost.port->link_layer == "Ethernet" && port.link_layer != "Ethernet");
            if ((any_will_do || has(named, name)) && !has(found, name) && is_better) {
                lost.device = &device;
                lost.port = &port;
                lost.obstacle = obstacle;
            }
        }
    }
    // Many Ethernet cards offer RDMA that nobody means to use.
    if (lost.obstacle == Obstacle::port_down && lost.port->link_layer == "Ethernet" && !lost.complaint &&
        lost.severity == Severity::warning && (by_ucx || lost.user == nullptr)) {
        lost.severity = Severity::note;
    }
    return lost;
}

Diagnosis &report_lost_port(const LostPort &lost, const Facts &facts, Diagnoses &out)
{
    Diagnosis &d = out.add(lost.severity, lost.user != nullptr ? label(*lost.user) : "rdma").at_depth(Depth::root);
    d.folds("ucx-transport-unavailable").folds("ucx-device-unavailable").folds("ucx-no-path").folds("rdma-unused");
    d.with({{"device", lost.device->name}, {"port", port_name(*lost.device, *lost.port)}}).quote(lost.complaint);
    if (lost.complaint) {
        d.cite(find_setting(facts, "UCX_TLS")).cite(find_setting(facts, "UCX_NET_DEVICES"));
    } else if (lost.user != nullptr && lost.user->name == "ofi") {
        d.cite(provider_list(facts));
    }
    if (lost.severity == Severity::warning && !failed(facts) && spans_hosts(facts) && !uses_rdma(facts)) {
        d.evidence("over-tcp");
    }
    return d;
}

void work_around(const LostPort &lost, const Facts &facts, Diagnosis &diagnosis)
{
    const Setting *named = find_setting(facts, "UCX_NET_DEVICES");
    Strings others;
    for (const RdmaDevice &device : facts.host.rdma) {
        for (const RdmaPort &port : device.ports) {
            if (port.link_layer == lost.port->link_layer && obstacle_of(facts, device, port) == Obstacle::none) {
                others.push_back(port_name(device, port));
            }
        }
    }
    if (named != nullptr && !others.empty()) {
        diagnosis.fix("other-port").set(named->name, join(others, ","));
    } else if (lost.severity == Severity::error) {
        fix_by_excluding(diagnosis, facts, *lost.user);
    }
}

} // namespace doctor::rules
