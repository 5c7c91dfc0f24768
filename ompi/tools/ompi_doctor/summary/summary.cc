#include "summary/summary.h"

#include "commands.h"
#include "facts/queries.h"
#include "probes/machine.h"
#include "terminal.h"

#include <fstream>

namespace doctor {
namespace {

constexpr size_t most_groups = 200;

std::string selection_key(const Facts &facts)
{
    std::string key = facts.job.open_mpi + name_of(facts.failure.step) + describe_transport(facts, false);
    for (const Candidate &candidate : facts.candidates) {
        key.append(candidate.framework).append(candidate.name).append(name_of(candidate.fate));
    }
    return key;
}

void save_page(const std::string &path, const std::string &page)
{
    // `report --html *.json` would otherwise cost the first report.
    const auto status = Machine().status(path);
    if (status && S_ISREG(status->st_mode) && status->st_size > 0 &&
        !starts_with(lower(Machine().read(path, 64).value_or("")), "<!doctype html")) {
        throw std::runtime_error(path +
                                 " exists and is no HTML page, so it is left as it is. --html takes the file to write");
    }
    std::ofstream file(path, std::ios::binary);
    file << page;
    file.close();
    if (!file) {
        throw std::runtime_error("cannot write " + path + ": " + error_text(errno));
    }
}

} // namespace

void SummaryBuilder::add(const Facts &facts, const Findings &findings)
{
    reports_++;
    hosts_.insert(facts.host.name);
    if (failed(facts) && facts.phase == Phase::running) {
        failed_hosts_.insert(facts.host.name);
    }
    jobs_.insert(facts.job.id);
    links_.insert(links_.end(), facts.links.begin(), facts.links.end());
    for (const Finding &finding : findings) {
        merger_.add(finding);
    }
    if (gravity(findings) > gravity_) {
        gravity_ = gravity(findings);
        gravest_ = facts;
    }
    if (facts.candidates.empty()) {
        return;
    }
    const std::string key = selection_key(facts);
    if (groups_.size() == most_groups && groups_.count(key) == 0) {
        ungrouped_++;
        return;
    }
    Members &members = groups_[key];
    if (members.hosts.empty()) {
        members.facts = facts;
    }
    members.hosts.insert(facts.host.name);
    members.ranks.add(RankSet::parse(facts.job.ranks).value_or(RankSet{}));
}

Summary SummaryBuilder::finish() const
{
    Summary summary;
    // Rank 3 of one job has nothing to do with rank 3 of another.
    const bool one_job = jobs_.size() <= 1;
    summary.title = count_of(reports_, "report") + " from " + count_of(hosts_.size(), "host") +
                    (one_job ? "" : " and " + count_of(jobs_.size(), "job"));
    summary.findings = merger_.merged();
    for (Finding &finding : summary.findings) {
        finding.ranks = one_job ? finding.ranks : "";
    }
    for (const auto &entry : groups_) {
        const Members &members = entry.second;
        // A job that fails late has saved a report at its start too.
        if (one_job && !failed(members.facts) &&
            std::includes(failed_hosts_.begin(), failed_hosts_.end(), members.hosts.begin(), members.hosts.end())) {
            continue;
        }
        summary.groups.push_back(
            {{members.hosts.begin(), members.hosts.end()}, one_job ? members.ranks.text() : "", members.facts});
    }
    std::stable_sort(summary.groups.begin(), summary.groups.end(),
                     [](const Group &a, const Group &b) { return a.hosts.size() > b.hosts.size(); });
    merge_links(summary.links, links_);
    summary.facts = gravest_;
    if (ungrouped_ > 0) {
        summary.remarks.push_back("The candidates of " + count_of(ungrouped_, "report") + " are left out, past " +
                                  count_of(most_groups, "group") + ". Their findings count.");
    }
    return summary;
}

const char *name_of(Verdict verdict)
{
    const char *const names[] = {"passed", "failed", "not checked"};
    return names[static_cast<int>(verdict)];
}

int gravity(const Findings &findings)
{
    int gravest = -1;
    for (const Finding &finding : findings) {
        gravest = std::max(gravest, static_cast<int>(finding.severity));
    }
    return gravest;
}

std::string count_of(size_t count, const std::string &noun)
{
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

int present(const Summary &summary, const Output &output)
{
    print(output.json ? render_json(summary) : (output.markdown ? render_markdown(summary) : render_text(summary)));
    if (!output.html_file.empty()) {
        save_page(output.html_file, render_html(summary));
    }
    const bool failed = any_in(summary.checks, [](const Check &check) { return check.verdict == Verdict::failed; });
    return failed || has_severity(summary.findings, Severity::warning) ? has_findings : nothing_wrong;
}

} // namespace doctor
