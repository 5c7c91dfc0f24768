// Files the lines that the taps hear. That is all: the thread that logs may be sending a message.
#pragma once

#include "journal/journal.h"

#include <cstdarg>

namespace doctor {

// Whether this thread's verbose lines belong to a candidate.
bool hears_verbose_lines(const Journal &journal);
// False once a library floods its log, so that the doctor stops spending time on it.
bool has_patience(const Journal &journal);
void renew_patience();
// Files a line under the candidate at work, or else in the general or the late log.
// Returns whether it was new. Keeps errno.
bool record_line(Journal &journal, const char *source, Level level, std::string_view text,
                 std::string_view topic = "") noexcept;
bool record_formatted(Journal &journal, const char *source, Level level, const char *format,
                      va_list arguments) noexcept;

} // namespace doctor
