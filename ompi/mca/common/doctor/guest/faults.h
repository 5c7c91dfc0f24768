// After a crash, the stack and the doctor's own data may be damaged. A second fault in reading them must not take
// the place of the first.
#pragma once

namespace doctor {

// Runs `work`, and returns false if it faulted or aborted. Only one thread at a time is protected.
bool survives(void (*work)(void *), void *argument);
// The signal handler calls this first. It does not return if this thread is inside `survives`.
void escape_fault();

} // namespace doctor
