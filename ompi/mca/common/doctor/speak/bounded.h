// Runs work that may block, or that needs descriptors when the process has none left.
#pragma once

#include <functional>

namespace doctor {

// Runs `work` on a thread of its own, and abandons it after that many seconds; so it must own all that it
// touches. Returns whether it finished.
bool run_bounded(std::function<void()> work, double seconds);

// If no descriptor is free, gives this thread a table of its own and makes room in that. The process keeps
// all its files. Call it only inside run_bounded, and call nothing of Open MPI or PMIx after it.
void make_room_for_descriptors();

// Call it before any work on JSON values. Their destructors allocate, and a failure there would end the process.
// Sets aside address space for allocations that fail, or throws std::bad_alloc.
void reserve_memory();

// In the copy of a crashed process: no more threads, and memory from the kernel instead of the heap.
void enter_crash_mode();
bool in_crash_mode();

} // namespace doctor
