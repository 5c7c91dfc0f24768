// A summary as one page, with no script and nothing to fetch.
#include "facts/queries.h"
#include "report/text.h"
#include "summary/summary.h"

#include <cmath>

namespace doctor {
namespace {

constexpr size_t most_findings = 200;
constexpr size_t most_mapped_hosts = 64;
constexpr size_t most_hosts_with_figures = 16;

const char *const head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Open MPI doctor</title><style>
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 62rem; margin: 2rem auto;
       padding: 0 1rem; overflow-wrap: break-word }
h1 { margin-bottom: 0 } h2 { margin-top: 2rem; border-bottom: 1px solid #d5dae1 } h3 { font-size: 1rem }
.scroll { overflow-x: auto } table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: .15rem 1.2rem .15rem 0 }
td:not(:last-child) { white-space: nowrap } tr + tr { border-top: 1px solid #eceff3 }
pre { background: #f1f3f6; padding: .4rem .6rem; margin: .3rem 0; overflow-x: auto }
article { border-left: 5px solid #8792a2; background: #fafbfc; padding: .1rem 1rem; margin: 1rem 0 }
article.error { border-color: #b3261e } article.warning { border-color: #c77700 }
article ul, article ol { margin-top: 0 } article h4 { margin: .5rem 0 0 }
.passed { color: #17692f } .failed { color: #b3261e; font-weight: bold } .quiet { color: #566173 }
summary { cursor: pointer; font-weight: bold; margin: .5rem 0 }
.map td { min-width: 10px; padding: .2rem .4rem; text-align: right; border: 1px solid #fff; font-size: .85rem }
.map th { font-weight: normal; font-size: .85rem; padding: .2rem .4rem; white-space: nowrap; vertical-align: bottom }
.dense td, .dense th { padding: 0 1px; font-size: .65rem; line-height: 1.1 }
.dense tr:first-child span { writing-mode: vertical-rl }
.map .broken { background: #1c2430; color: #fff; text-align: center } .map .slow { font-weight: bold }
</style></head><body>
)";

std::string escaped(const std::string &text)
{
    std::string result = replace_all(printable(text), "&", "&amp;");
    return replace_all(replace_all(replace_all(result, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

// The only way by which text gets onto the page.
std::string element(const std::string &tag, const std::string &text, const Dictionary &attributes = {})
{
    std::string html = "<" + tag;
    for (const auto &[name, value] : attributes) {
        html += " " + name + "=\"" + escaped(value) + "\"";
    }
    return html + ">" + escaped(text) + "</" + tag + ">";
}

std::string table_html(const std::string &rows, const std::string &kind = "plain")
{
    return "<div class=\"scroll\"><table class=\"" + kind + "\">\n" + rows + "</table></div>\n";
}

std::string table_html(const Table &table)
{
    std::string rows;
    for (const Strings &row : table.rows) {
        rows += "<tr>";
        for (const std::string &cell : row) {
            rows += starts_with(cell, "<- ") ? element("td", cell.substr(3), {{"class", "failed"}})
                                             : element(&row == table.rows.data() ? "th" : "td", cell);
        }
        rows += "</tr>\n";
    }
    return table_html(rows);
}

std::string checks_html(const std::vector<Check> &checks)
{
    const char *const classes[] = {"passed", "failed", "quiet"};
    std::string rows;
    for (const Check &check : checks) {
        rows += "<tr>" + element("td", name_of(check.verdict), {{"class", classes[static_cast<int>(check.verdict)]}}) +
                element("td", check.name) + element("td", check.detail) + "</tr>\n";
    }
    return rows.empty() ? "" : element("h2", "Checks") + table_html(rows);
}

std::string finding_html(const Finding &finding)
{
    const std::string severity = name_of(finding.severity);
    std::string html =
        "<article class=\"" + severity + "\">" + element("h3", finding.headline) +
        element("p", severity + " [" + finding.code + "], " + describe_place(finding.ranks, finding.hosts),
                {{"class", "quiet"}});
    std::string evidence;
    for (const std::string &line : finding.evidence) {
        evidence += element("li", line);
    }
    std::string fixes;
    for (const Fix &fix : finding.fixes) {
        fixes += "<li>" + escaped((fix.needs_admin ? "(administrator) " : "") + fix.text +
                                  (fix.how.empty() ? "" : "; " + fix.how));
        for (const std::string &line : fix.paste) {
            fixes += element("pre", line);
        }
        fixes += "</li>";
    }
    html += evidence.empty() ? "" : element("h4", "Evidence") + "<ul>" + evidence + "</ul>";
    html += fixes.empty() ? "" : element("h4", "Fixes, best first") + "<ol>" + fixes + "</ol>";
    return html + "</article>\n";
}

class HeatMap {
public:
    explicit HeatMap(const Links &links) : yardstick_(links)
    {
        std::map<std::string, int> faults;
        for (const Link &link : links) {
            cells_[{link.from, link.to}] = cells_[{link.to, link.from}] = &link;
            const int fault = link.state != LinkState::works || yardstick_.is_slow(link) ? 1 : 0;
            faults[link.from] += fault;
            faults[link.to] += fault;
        }
        for (const auto &entry : faults) {
            hosts_.push_back(entry.first);
        }
        if (hosts_.size() > most_mapped_hosts) {
            std::stable_sort(hosts_.begin(), hosts_.end(),
                             [&](const std::string &a, const std::string &b) { return faults[a] > faults[b]; });
            hosts_.resize(most_mapped_hosts);
            selection_ = " Of " + count_of(faults.size(), "host") + ", those with the most outlying links are shown.";
        }
    }

    std::string html() const
    {
        const std::string legend = "Blue is usual for this job, and orange ten times worse or more. A cross marks a "
                                   "broken link, and an empty cell a pair that was not tried.";
        return element("h3", "Bandwidth in MB/s, host by host") + grid(true) +
               element("h3", "Latency in microseconds, host by host") + grid(false) +
               element("p", legend + selection_, {{"class", "quiet"}});
    }

private:
    bool is_dense() const { return hosts_.size() > most_hosts_with_figures; }

    std::string cell(const Link &link, bool of_bandwidth) const
    {
        if (link.state != LinkState::works) {
            return element("td", "\u00d7", {{"class", "broken"}, {"title", describe(link) + ": broken"}});
        }
        const Link &usual = yardstick_.usual_for(link);
        const double times_worse = of_bandwidth ? usual.megabytes_per_second / link.megabytes_per_second
                                                : link.microseconds / usual.microseconds;
        const double heat = times_worse > 1 ? std::min(std::log10(times_worse), 1.0) : 0;
        const auto blend = [&](int cool, int hot) { return std::to_string(std::lround(cool + (hot - cool) * heat)); };
        const std::string figure = of_bandwidth ? bandwidth_text(link) : latency_text(link);
        return element(
            "td", is_dense() ? "" : before(figure, " "),
            {{"class", yardstick_.is_slow(link) ? "slow" : "usual"},
             {"title", describe(link) + ": " + figure},
             {"style", "background:rgb(" + join({blend(198, 250), blend(222, 140), blend(245, 50)}, ",") + ")"}});
    }

    std::string grid(bool of_bandwidth) const
    {
        std::string rows = "<tr><th></th>";
        for (const std::string &host : hosts_) {
            rows += "<th>" + element("span", host) + "</th>";
        }
        for (const std::string &from : hosts_) {
            rows += "</tr>\n<tr>" + element("th", from);
            for (const std::string &to : hosts_) {
                const auto link = cells_.find({from, to});
                rows += link != cells_.end() ? cell(*link->second, of_bandwidth) : "<td></td>";
            }
        }
        return table_html(rows + "</tr>\n", is_dense() ? "map dense" : "map");
    }

    Yardstick yardstick_;
    std::map<std::pair<std::string, std::string>, const Link *> cells_;
    Strings hosts_;
    std::string selection_;
};

} // namespace

std::string render_html(const Summary &summary)
{
    std::string html = head + element("h1", "Open MPI doctor") + element("p", summary.title, {{"class", "quiet"}});
    for (const std::string &remark : summary.remarks) {
        html += element("p", remark);
    }
    html += checks_html(summary.checks) + element("h2", "Findings");
    for (size_t i = 0; i < std::min(summary.findings.size(), most_findings); i++) {
        html += finding_html(summary.findings[i]);
    }
    if (summary.findings.empty() || summary.findings.size() > most_findings) {
        html += element("p", summary.findings.empty() ? "None." : "There are more, which --json lists.");
    }
    if (!summary.links.empty()) {
        html += element("h2", "Measurements") + HeatMap(summary.links).html();
    }
    for (const Table &table : link_tables(summary)) {
        html += element("h3", table.title) + table_html(table);
    }
    html += summary.groups.empty() ? "" : element("h2", "Candidates, by group of hosts");
    for (const Group &group : summary.groups) {
        const Table table = candidate_table(group);
        html += (summary.groups.size() <= 2 ? "<details open>" : "<details>") +
                element("summary", table.title + ": Open MPI " + group.facts.job.open_mpi + ", transport " +
                                       describe_transport(group.facts, !spans_hosts(group.facts))) +
                table_html(table) + "</details>\n";
    }
    return html + "</body></html>\n";
}

} // namespace doctor
