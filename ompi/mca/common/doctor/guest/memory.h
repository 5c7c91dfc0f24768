// The plugin's own operator new, which outlasts a heap that is full or torn.
#pragma once

namespace doctor {

// Call it before any work on JSON values. Their destructors allocate, and a failure there would end the process.
// Sets aside address space for allocations that fail, or throws std::bad_alloc.
void reserve_memory();

// Whether an allocation has failed, so that the facts may have gaps.
bool memory_ran_out();
void forget_memory_ran_out();

// After a crash the heap may be locked or torn. While it is shunned, memory comes from the kernel and is never freed.
void shun_heap(bool shun);
bool heap_is_shunned();

} // namespace doctor
