#include "watch/windows.h"

#include "session.h"
#include "watch/patches.h"

namespace doctor {
namespace {

using Query = int(void *window, void **base, size_t size, int unit, void *communicator, void *info, int flavour);
using Select = int(void *window, void **base, size_t size, int unit, void *communicator, void *info, int flavour,
                   int *model);

// The facts hold the answers for the latest window.
void record(int index, Fate fate, int priority, int flavour)
{
    guarded([&] {
        Candidate &candidate = session().facts.candidates.at(static_cast<size_t>(index));
        candidate.fate = fate;
        candidate.priority = fate == Fate::outbid || fate == Fate::declined ? priority : candidate.priority;
        session().facts.window_flavour = flavour;
    });
}

int query(int index, Query *original, void *window, void **base, size_t size, int unit, void *communicator, void *info,
          int flavour)
{
    const int priority = original(window, base, size, unit, communicator, info, flavour);
    record(index, priority < 0 ? Fate::declined : Fate::outbid, std::max(priority, -1), flavour);
    return priority;
}

int select(int index, Select *original, void *window, void **base, size_t size, int unit, void *communicator,
           void *info, int flavour, int *model)
{
    const int status = original(window, base, size, unit, communicator, info, flavour, model);
    record(index, status == 0 ? Fate::selected : Fate::open_failed, -1, flavour);
    return status;
}

} // namespace

void watch_windows(const doctor_component &component, int index)
{
    Interposer<Query>::wrap(component.query_slot, index, query, Lifetime::session);
    Interposer<Select>::wrap(component.select_slot, index, select, Lifetime::session);
}

} // namespace doctor
