#include "probe/plan.h"

#include "report/save.h"
#include "support/ranges.h"

#include <climits>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace doctor {
namespace {

constexpr long most_rounds = 15;
const char *const record_mark = "ompi_doctor-record ";

std::string ranks_word(const std::vector<int> &ranks)
{
    RankSet set;
    for (const int rank : ranks) {
        set.add(rank);
    }
    return ranks.empty() ? "none" : set.text();
}

std::vector<int> ranks_in(const std::string &word)
{
    return RankSet::parse(word).value_or(RankSet{}).lowest(INT_MAX);
}

int counterpart(const std::vector<int> &own_side, const std::vector<int> &other_side, int rank)
{
    const auto place = static_cast<size_t>(std::find(own_side.begin(), own_side.end(), rank) - own_side.begin());
    return place < own_side.size() && place < other_side.size() ? other_side[place] : -1;
}

} // namespace

Strings Plan::words() const
{
    if (libmpi.empty()) {
        return {};
    }
    return {libmpi,
            std::to_string(patience),
            thread_multiple ? "multiple" : "single",
            windows ? "windows" : "messages",
            ranks_word(leaders),
            ranks_word(firsts),
            ranks_word(seconds)};
}

Plan Plan::parse(Strings words)
{
    words.resize(7);
    return {words[0],
            static_cast<int>(to_number(words[1]).value_or(0)),
            words[2] == "multiple",
            words[3] == "windows",
            ranks_in(words[4]),
            ranks_in(words[5]),
            ranks_in(words[6])};
}

std::vector<int> Plan::partners(int rank) const
{
    std::vector<int> partners = {std::max(counterpart(firsts, seconds, rank), counterpart(seconds, firsts, rank))};
    const auto count = static_cast<long>(leaders.size());
    const long own = std::find(leaders.begin(), leaders.end(), rank) - leaders.begin();
    // A round-robin tournament: in each round the seats of a circle pair up across an axis, and the seat on the
    // axis meets the host outside the circle, if there is one.
    const long circle = count % 2 == 1 ? count : count - 1;
    const long rounds = own < count ? std::min(circle, most_rounds) : 0;
    for (long round = 0; round < rounds; round++) {
        const long axis = round * circle / rounds;
        const long across = own == axis ? circle : (2 * axis - own + circle) % circle;
        const long other = own == circle ? axis : across;
        partners.push_back(other < count ? leaders[other] : -1);
    }
    return partners;
}

void send_record(const Record &record)
{
    write_all(STDERR_FILENO,
              "\n" + (record_mark + std::to_string(record.rank)) + " " + record.kind + " " + record.text + "|\n");
    // A launcher that finds more than one block in the pipe may put another rank's output in the middle of a line.
    struct stat status {};
    int waiting = fstat(STDERR_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) ? 1 : 0;
    for (int tries = 0; tries < 2000 && waiting > 0 && ioctl(STDERR_FILENO, FIONREAD, &waiting) == 0; tries++) {
        usleep(waiting > 0 ? 500 : 0);
    }
}

std::optional<Record> parse_record(std::string_view line)
{
    const std::string body = between(line, record_mark, "");
    const auto rank = to_number(before(body, " "));
    if (!rank || *rank < 0 || *rank > INT_MAX || !contains(body, "|")) {
        return std::nullopt;
    }
    const std::string rest = between(body.substr(0, body.rfind('|')), " ", "");
    return Record{static_cast<int>(*rank), before(rest, " "), between(rest, " ", "")};
}

} // namespace doctor
