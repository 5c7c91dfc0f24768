// UCX_TLS names a transport that UCX does not have here.
#include "rules/rule.h"

namespace doctor::rules {

void ucx_transport_unavailable(const Facts &facts, Diagnoses &out)
{
    const Candidate *ucx = find_candidate(facts, "pml", "ucx");
    const Setting *setting = find_setting(facts, "UCX_TLS");
    if (ucx == nullptr || setting == nullptr) {
        return;
    }
    const LogLine *line = ucx_misses(*ucx, "transport");
    if (line == nullptr) {
        return;
    }
    const Strings available = split(between(line->text, "one or more of: ", ""), ", ");
    const Strings absent = split(between(before(line->text, " not available"), " ", ""), "', ");
    const bool lost_path = started(ucx) && ucx_lacks_path(facts) != PathLack::none;
    const bool fatal = lost_path || (dropped_out(ucx) && failure_lies_with(facts, *ucx));
    // UCX's lists often name GPU transports for all hosts alike.
    const bool only_gpu = !any_in(absent, [](const std::string &name) {
        return !is_one_of(name, {"is", "are"}) && !starts_with_any(name, {"cuda", "rocm", "gdr"});
    });
    Diagnosis &d = out.add(fatal ? Severity::error : (only_gpu ? Severity::note : Severity::warning), label(*ucx));
    d.folds("ucx-no-path")
        .folds("network-wins-on-one-host")
        .headline(fatal ? "fatal" : "ignored")
        .cite(setting)
        .quote({ucx, line});

    NameList mended;
    for (const std::string &name : NameList::parse(setting->value).names) {
        const std::string better = has(absent, name) ? nearest_name(name, available) : name;
        // "rc" is one keystroke from nothing that means the same.
        if (!better.empty() && (better == name || name.size() > 2 || lower(name) == better)) {
            add_unique(mended.names, better);
        }
    }
    const bool loses_fabric =
        any_in(absent, [](const std::string &name) { return is_rdma_transport(name) || name == "ib"; });
    const bool is_enough = !fatal && !dropped_out(ucx) && !mended.names.empty();
    d.fix(loses_fabric && facts.job.size != facts.job.local_size ? "without-fabric" : "what-exists")
        .set("UCX_TLS", is_enough ? mended.text() : "all");
}

} // namespace doctor::rules
