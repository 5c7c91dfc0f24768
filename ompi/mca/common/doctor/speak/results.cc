#include "speak/results.h"

#include "bridge/variables.h"
#include "facts/queries.h"
#include "guest/memory.h"
#include "report/json.h"

namespace doctor {
namespace {

bool concerns_mtl(const Finding &finding)
{
    return starts_with_any(finding.subject, {"mtl", "pml cm"});
}

std::string result_line(const Findings &findings)
{
    if (findings.empty()) {
        return "[]";
    }
    reserve_memory();
    return findings_line(findings, DOCTOR_RESULT_LIMIT);
}

} // namespace

void set_results(const Findings &findings, const Facts &facts)
{
    Findings of_mtl;
    std::copy_if(findings.begin(), findings.end(), std::back_inserter(of_mtl), concerns_mtl);
    doctor_set_result(DOCTOR_PML_STATUS,
                      has_severity(findings, Severity::warning) ? name_of(findings[0].severity) : "ok");
    doctor_set_result(DOCTOR_PML_SELECTED, winner_name(facts, "pml").c_str());
    doctor_set_result(DOCTOR_PML_DIAGNOSIS, result_line(findings).c_str());
    doctor_set_result(DOCTOR_MTL_SELECTED, winner_name(facts, "mtl").c_str());
    doctor_set_result(DOCTOR_MTL_DIAGNOSIS, result_line(of_mtl).c_str());
}

} // namespace doctor
