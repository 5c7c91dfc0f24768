// `ompi_doctor check`: this install and host, or the hosts of a launch line, with no application.
#include "commands.h"
#include "facts/queries.h"
#include "host_checks.h"
#include "launch_failure.h"
#include "locality.h"
#include "probe/job.h"
#include "probes/probes.h"
#include "report/diagnose.h"
#include "report/text.h"
#include "scratch.h"
#include "terminal.h"

#include <stdexcept>

namespace doctor {
namespace {

constexpr int most_measurements = 3;

// The plugin's view from ompi_info, which it has even if no MPI process can start.
std::optional<Report> survey(const Install &install, double seconds)
{
    const Scratch folder;
    Dictionary variables = plugin_variables(install);
    variables[mca_variable("pml_doctor_enable")] = "1";
    variables[mca_variable("pml_doctor_save")] = "always";
    variables[mca_variable("pml_doctor_output_dir")] = folder.path;
    run_own_job({install.ompi_info, "--param", "pml", "doctor"}, variables, seconds_now() + seconds,
                [](const std::string &) {});
    const Strings names = folder.path.empty() ? Strings{} : Machine().list(folder.path);
    if (names.empty()) {
        return std::nullopt;
    }
    return report_from_json(Machine().read(folder.path + "/" + names[0], report_size_limit).value_or(""));
}

SummaryBuilder gather(const ProbeResult &result)
{
    SummaryBuilder builder;
    for (const Report &report : result.reports) {
        builder.add(report.facts, report.findings);
    }
    return builder;
}

void quote_launcher(const ProbeResult &result, Summary &summary)
{
    for (const std::string &words : has_severity(summary.findings, Severity::error) ? Strings{} : result.last_words) {
        summary.remarks.push_back("From the job: " + shorten(words, 600));
    }
}

// A component that cannot load is a note to a job that does without it, but a flaw in an install.
Findings flaws_of_install(Facts facts)
{
    facts.phase = Phase::survey;
    facts.failure = {};
    facts.files.clear();
    facts.searches.clear();
    probe_files(Machine(), facts);
    Findings flaws;
    for (const Finding &finding : diagnose(facts, ignored_codes(facts))) {
        if (find_topic(finding.code).value_or(Topic{}).family == "loading") {
            flaws.push_back(finding);
        }
    }
    return flaws;
}

// Of two findings on one subject the graver stays.
void add_findings(Findings &findings, const Findings &more)
{
    for (const Finding &finding : more) {
        Finding *known = find_in(findings, [&](const Finding &one) { return one.subject == finding.subject; });
        if (known == nullptr) {
            findings.push_back(finding);
        } else if (known->severity < finding.severity) {
            *known = finding;
        }
    }
}

Summary check_this_host(ProbeJob &job, const ProbeOptions &options)
{
    show_progress("Starting one MPI process");
    const ProbeResult result = job.run();
    Summary summary = gather(result).finish();
    const auto surveyed = survey(job.install, options.patience);
    add_findings(summary.findings, flaws_of_install(summary.facts));
    add_findings(summary.findings, surveyed ? surveyed->findings : Findings{});
    for (Finding &finding : summary.findings) {
        finding.ranks.clear();
    }
    std::stable_sort(summary.findings.begin(), summary.findings.end(),
                     [](const Finding &a, const Finding &b) { return a.severity > b.severity; });
    if (result.reports.empty() && surveyed) {
        summary.facts = surveyed->facts;
    }

    if (!result.reports.empty() || surveyed) {
        summary.checks = host_checks(summary.facts, summary.findings);
    } else {
        summary.checks = {
            {"Doctor", Verdict::failed, "Open MPI did not load the doctor, so nothing was checked inside it"}};
    }
    summary.checks.push_back(check_locality());
    summary.checks.push_back(result.failure.empty()
                                 ? Check{"MPI_Init", Verdict::passed, "one process starts and ends"}
                                 : Check{"MPI_Init", Verdict::failed, "one process was tried, and " + result.failure});
    summary.checks.push_back({"Messages", Verdict::not_checked, "for that, add a launch line: -- mpirun -np 2"});
    summary.title =
        "Open MPI " + job.install.version + (summary.facts.host.name.empty() ? "" : " on " + summary.facts.host.name);
    quote_launcher(result, summary);
    return summary;
}

// A passing load must not get a host blamed, so outliers are measured again and keep their best figures.
void measure_outliers_again(ProbeJob &job, Links &links)
{
    for (int count = 2; count <= most_measurements && !job.out_of_time(); count++) {
        const Findings findings = judge_links(links, {});
        if (findings.empty() || has_severity(findings, Severity::error)) {
            return;
        }
        show_progress("Some links are slow; measuring again (" + std::to_string(count) + " of " +
                      std::to_string(most_measurements) + ")");
        merge_links(links, job.run().links);
    }
}

Check message_check(const ProbeResult &result, const Findings &of_links)
{
    if (!of_links.empty()) {
        return {"Messages", Verdict::failed, "see [" + of_links[0].code + "]"};
    }
    if (result.links.empty() || !result.failure.empty()) {
        return {"Messages", Verdict::not_checked,
                result.failure.empty() ? "the job has one rank" : "the job did not finish"};
    }
    const auto working = std::count_if(result.links.begin(), result.links.end(),
                                       [](const Link &link) { return link.state == LinkState::works; });
    return {"Messages", Verdict::passed, "came back intact on " + count_of(static_cast<size_t>(working), "link")};
}

Summary check_hosts(ProbeJob &job)
{
    show_progress("Running the probe job");
    ProbeResult result = job.run();
    if (result.failure.empty()) {
        measure_outliers_again(job, result.links);
    }
    Summary summary = gather(result).finish();
    const Findings of_ranks = summary.findings;
    const Findings of_links = judge_links(result.links, ignored_codes(summary.facts));
    summary.findings.insert(has_severity(of_ranks, Severity::error) ? summary.findings.begin() + 1
                                                                    : summary.findings.begin(),
                            of_links.begin(), of_links.end());
    summary.links = result.links;

    std::set<std::string> hosts;
    for (const auto &rank : result.hosts) {
        hosts.insert(rank.second);
    }
    summary.title = "Probe job with Open MPI " + job.install.version;
    summary.checks.push_back(result.failure.empty() ? Check{"Job", Verdict::passed,
                                                            count_of(result.hosts.size(), "rank") + " on " +
                                                                describe_place("", {hosts.begin(), hosts.end()})}
                                                    : Check{"Job", Verdict::failed, result.failure});
    for (const Report &report : result.reports) {
        hosts.erase(report.facts.host.name);
    }
    if (has_severity(of_ranks, Severity::warning)) {
        summary.checks.push_back({"Set-up", Verdict::failed, "see [" + of_ranks[0].code + "]"});
    } else if (hosts.empty() && !result.reports.empty()) {
        summary.checks.push_back({"Set-up", Verdict::passed, "no fault was found on any host"});
    } else {
        summary.checks.push_back(
            {"Set-up", Verdict::not_checked,
             "no report from the plugin" +
                 (hosts.empty() ? "" : " on " + describe_place("", {hosts.begin(), hosts.end()}))});
    }
    summary.checks.push_back(message_check(result, of_links));
    quote_launcher(result, summary);
    return summary;
}

} // namespace

int run_check(const Strings &line, const ProbeOptions &options, const Output &output)
{
    ProbeJob job(line, options);
    return present(line.empty() ? check_this_host(job, options) : check_hosts(job), output);
}

} // namespace doctor
