// What `check` and `report` found on any number of hosts. Text, Markdown, HTML and JSON are all made from this.
#pragma once

#include "commands.h"
#include "facts/links.h"
#include "facts/route.h"
#include "report/json.h"
#include "report/merge.h"

namespace doctor {

enum class Verdict { passed, failed, not_checked };

struct Check {
    std::string name;
    Verdict verdict = Verdict::passed;
    std::string detail;
};

// Hosts whose candidates fared alike.
struct Group {
    Strings hosts;
    std::string ranks;
    Facts facts; // of the first
};

struct Summary {
    std::string title;
    std::vector<Check> checks;
    Findings findings;
    std::vector<Group> groups; // largest first
    Links links;
    Facts facts;     // of the first report with the gravest finding
    Strings remarks; // on what is missing
};

// Takes reports one by one, and keeps only what differs between them.
class SummaryBuilder {
public:
    void add(const Facts &facts, const Findings &findings);
    Summary finish() const;

private:
    struct Members {
        std::set<std::string> hosts;
        RankSet ranks;
        Facts facts;
    };

    FindingMerger merger_;
    std::map<std::string, Members> groups_;
    std::set<std::string> hosts_;
    std::set<std::string> failed_hosts_; // after MPI_Init
    std::set<std::string> jobs_;
    Links links_;
    Facts gravest_;
    int gravity_ = -2;
    size_t reports_ = 0;
    size_t ungrouped_ = 0;
};

const char *name_of(Verdict verdict);
// -1 for no findings.
int gravity(const Findings &findings);
// "3 hosts"
std::string count_of(size_t count, const std::string &noun);

struct Table {
    std::string title;
    std::vector<Strings> rows; // the heads first
};

std::vector<Table> link_tables(const Summary &summary);
Table candidate_table(const Group &group);

std::string render_table(const Table &table);
std::string render_text(const Summary &summary);
std::string render_markdown(const Summary &summary);
std::string render_html(const Summary &summary);
// It is a report too, with `facts` and the links as its facts.
std::string render_json(const Summary &summary);

// Changes every text in the summary that may come from outside.
void change_texts(Summary &summary, const std::function<void(std::string &)> &change);

// Prints and saves the summary, and returns the exit status that it calls for.
int present(const Summary &summary, const Output &output);

} // namespace doctor
