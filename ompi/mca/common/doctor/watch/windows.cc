#include "watch/windows.h"

#include "session.h"
#include "speak/examine.h"
#include "watch/taps.h"

namespace doctor {
namespace {

using Query = int(void *window, void **base, size_t size, int unit, void *communicator, void *info, int flavour);
using Select = int(void *window, void **base, size_t size, int unit, void *communicator, void *info, int flavour,
                   int *model);

// The facts hold the answers for the latest window.
void record(int index, Fate fate, int priority, int flavour, const void *window, void *communicator)
{
    static const void *latest_window = nullptr;
    static std::vector<int> answered;
    bool refused = false;
    guarded([&] {
        std::vector<Candidate> &candidates = session().facts.candidates;
        Candidate &candidate = candidates.at(static_cast<size_t>(index));
        const bool is_answer = fate == Fate::outbid || fate == Fate::declined;
        if (is_answer && (window != latest_window || std::count(answered.begin(), answered.end(), index) > 0)) {
            for (const int earlier : std::exchange(answered, {})) {
                candidates.at(static_cast<size_t>(earlier)).fate = Fate::available;
            }
        }
        latest_window = window;
        answered.push_back(index);
        candidate.fate = fate;
        candidate.priority = is_answer ? priority : candidate.priority;
        session().facts.window_flavour = flavour;
        refused = fate == Fate::open_failed || !any_in(candidates, [](const Candidate &c) {
                      return c.framework == "osc" && c.fate >= Fate::available;
                  });
    });
    // A program that handles errors itself, as mpi4py does, never reaches Open MPI's fatal path.
    if (refused && !doctor_errors_are_fatal(communicator) &&
        record_line("Open MPI", Level::detail, "no osc component took the window", "window refused")) {
        examine_late_line();
    }
}

int query(int index, Query *original, void *window, void **base, size_t size, int unit, void *communicator, void *info,
          int flavour)
{
    const int priority = original(window, base, size, unit, communicator, info, flavour);
    record(index, priority < 0 ? Fate::declined : Fate::outbid, std::max(priority, -1), flavour, window, communicator);
    return priority;
}

int select(int index, Select *original, void *window, void **base, size_t size, int unit, void *communicator,
           void *info, int flavour, int *model)
{
    const int status = original(window, base, size, unit, communicator, info, flavour, model);
    record(index, status == 0 ? Fate::selected : Fate::open_failed, -1, flavour, window, communicator);
    return status;
}

} // namespace

void watch_windows(const doctor_component &component, int index)
{
    Interposer<Query>::wrap(component.query_slot, index, query, Lifetime::session);
    Interposer<Select>::wrap(component.select_slot, index, select, Lifetime::session);
}

} // namespace doctor
