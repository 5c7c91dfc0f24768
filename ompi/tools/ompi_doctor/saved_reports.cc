#include "saved_reports.h"

#include "probes/machine.h"
#include "report/diagnose.h"
#include "report/topics.h"
#include "terminal.h"

#include <fstream>
#include <set>
#include <unistd.h>

namespace doctor {
namespace {

constexpr int deepest_folder = 8;

class Finder {
public:
    void look_at(const std::string &path, int depth)
    {
        const auto status = Machine().status(path);
        const bool is_folder = status && S_ISDIR(status->st_mode);
        const bool is_report = ends_with(lower(path), ".json") && (!status || S_ISREG(status->st_mode));
        // Links and repeated arguments lead to the same file again.
        if ((depth > 0 && !is_folder && !is_report) ||
            (status && !seen_.emplace(status->st_dev, status->st_ino).second)) {
            return;
        }
        if (!is_folder) {
            files.push_back(path);
            return;
        }
        const std::string error =
            depth < deepest_folder ? Machine().access_error(path, R_OK | X_OK) : "it lies more than 8 folders deep";
        if (!error.empty()) {
            problems.push_back(path + ": " + error);
            return;
        }
        const size_t found_before = files.size() + problems.size();
        for (const std::string &name : Machine().list(path, SIZE_MAX)) {
            if (name[0] != '.') {
                look_at(path + (ends_with(path, "/") ? "" : "/") + name, depth + 1);
            }
        }
        if (depth == 0 && files.size() + problems.size() == found_before) {
            problems.push_back(path + ": this folder has no reports (*.json)");
        }
    }

    Strings files;
    Strings problems;

private:
    std::set<std::pair<dev_t, ino_t>> seen_;
};

Report read_report(const std::string &path)
{
    const auto status = Machine().status(path);
    if (status && static_cast<size_t>(status->st_size) > report_size_limit) {
        throw std::runtime_error("it is larger than the limit of 64 MiB");
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) {
        throw std::runtime_error(error_text(errno));
    }
    // A pipe has no size to go by.
    std::string text;
    for (char block[65536]; file && text.size() <= report_size_limit;) {
        text.append(block, static_cast<size_t>(file.read(block, sizeof block).gcount()));
    }
    return report_from_json(text);
}

// A finding of a later release's rule, or of another host in the output of `check --json`, cannot be worked out
// from these facts again, and stays as it was saved.
Findings by_todays_rules(const Report &report)
{
    Findings findings = diagnose(report.facts);
    for (const Finding &saved : report.findings) {
        const bool found_again = any_in(findings, [&](const Finding &finding) { return finding.code == saved.code; });
        const bool is_summary = report.time.empty() && report.job.empty();
        if (!found_again && ((is_summary && !has(saved.hosts, report.facts.host.name)) || !find_topic(saved.code))) {
            findings.push_back(saved);
        }
    }
    return findings;
}

} // namespace

Strings read_reports(const Strings &paths, const std::function<void(const Report &)> &take)
{
    Finder finder;
    for (const std::string &path : paths) {
        finder.look_at(path, 0);
    }
    for (size_t i = 0; i < finder.files.size(); i++) {
        if (i % 200 == 199) {
            show_progress("Reading report " + std::to_string(i + 1) + " of " + std::to_string(finder.files.size()));
        }
        try {
            Report report = read_report(finder.files[i]);
            report.findings = by_todays_rules(report);
            take(report);
        } catch (const std::runtime_error &error) {
            finder.problems.push_back(finder.files[i] + ": " + shorten(error.what(), 300));
        }
    }
    return finder.problems;
}

} // namespace doctor
