#include "summary/blame.h"

#include "support/ranges.h"

#include <tuple>

namespace doctor {

constexpr size_t most_accused = 1024;

Complaint::Complaint(const Finding &finding)
    : code(finding.code), severity(finding.severity), names_cause(finding.names_cause),
      accused(finding.at_fault.value_or(finding.hosts))
{
    if (accused.size() == 1 && finding.hosts.size() == 1 && accused != finding.hosts) {
        accuser = finding.hosts[0];
    }
}

bool Complaint::operator<(const Complaint &other) const
{
    return std::tie(code, severity, names_cause, accused, accuser) <
           std::tie(other.code, other.severity, other.names_cause, other.accused, other.accuser);
}

std::map<std::string, Charge> charge_hosts(const std::vector<const Complaint *> &of_one_job)
{
    std::map<std::string, std::set<std::string>> unreached;
    bool cause_is_known = false;
    for (const Complaint *complaint : of_one_job) {
        cause_is_known = cause_is_known || (complaint->severity == Severity::error && complaint->names_cause);
        if (!complaint->accuser.empty()) {
            unreached[complaint->accuser].insert(complaint->accused[0]);
            unreached[complaint->accused[0]].insert(complaint->accuser);
        }
    }
    std::map<std::string, Charge> charges;
    for (const Complaint *complaint : of_one_job) {
        if (cause_is_known && complaint->severity == Severity::error && !complaint->names_cause) {
            continue;
        }
        Charge &charge = charges[complaint->code];
        charge.severity = std::max(charge.severity, complaint->severity);
        // A host that is cut off accuses the healthy ones in turn, and is the end that has trouble with more hosts.
        const std::string &accuser = complaint->accuser;
        if (!accuser.empty() && unreached[accuser].size() > unreached[complaint->accused[0]].size()) {
            charge.hosts.insert(accuser);
        } else {
            const Strings hosts = unfold_hosts(complaint->accused, most_accused);
            charge.hosts.insert(hosts.begin(), hosts.end());
        }
    }
    return charges;
}

} // namespace doctor
