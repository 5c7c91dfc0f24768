// `ompi_doctor report`: many saved reports as one.
#include "commands.h"
#include "saved_reports.h"
#include "summary/anonymizer.h"
#include "terminal.h"

namespace doctor {

int run_report(const Strings &paths, const Output &output, bool anonymize)
{
    SummaryBuilder builder;
    Anonymizer anonymizer;
    bool any_read = false;
    const Strings problems = read_reports(paths, [&](const Report &report) {
        builder.add(report.facts, report.findings);
        if (anonymize) {
            anonymizer.learn(report.facts);
        }
        any_read = true;
    });
    std::for_each(problems.begin(), problems.end(), complain);
    if (!any_read) {
        return bad_usage;
    }
    Summary summary = builder.finish();
    if (!problems.empty()) {
        summary.remarks.push_back(count_of(problems.size(), "file") + " could not be read.");
    }
    if (anonymize) {
        anonymizer.hide(summary);
    }
    const int status = present(summary, output);
    return problems.empty() ? status : bad_usage;
}

} // namespace doctor
