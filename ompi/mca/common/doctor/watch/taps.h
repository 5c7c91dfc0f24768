// Listens to the logs of Open MPI, UCX and libfabric. The user sees exactly the lines that they would have seen.
#pragma once

#include "facts/selection.h"
#include "watch/patches.h"

#include <cstdarg>

namespace doctor {

struct ImportTap {
    const char *name;
    void *replacement;
    void **real;
    Lifetime lifetime;
};

const ImportTap *find_import_tap(const char *name);

// tap_open_mpi.cc
void tap_open_mpi_logs();
// tap_help.cc. Repeat it once the launcher is reached: ORTE puts its own function in the slot.
void tap_show_help();

// tap_ucx.cc
extern const ImportTap ucx_context_tap;
// After MPI_Init only UCX's errors are heard, at the user's own log level.
void tap_late_errors();

class UcxTap {
public:
    explicit UcxTap(bool with_component_log);
    UcxTap(const UcxTap &) = delete;
    UcxTap &operator=(const UcxTap &) = delete;
    ~UcxTap();

private:
    void (*pop_handler_)() = nullptr;
    int *level_ = nullptr;
    int *component_level_ = nullptr;
    int users_component_level_ = 0;
};

// tap_libfabric.cc
extern const ImportTap fabric_tap;

class LibfabricTap {
public:
    LibfabricTap();
    LibfabricTap(const LibfabricTap &) = delete;
    LibfabricTap &operator=(const LibfabricTap &) = delete;
    ~LibfabricTap();

private:
    bool imported_ = false;
};

// log.cc

// Whether this thread's verbose lines belong to a candidate.
bool hears_verbose_lines();
// False once a library floods its log, so that the doctor stops spending time on it.
bool has_patience();
void renew_patience();
// Files a line under the candidate at work, or else in the general or the late log.
// Returns whether it was new. Keeps errno.
bool record_line(const char *source, Level level, std::string_view text, std::string_view topic = "") noexcept;
bool record_formatted(const char *source, Level level, const char *format, va_list arguments) noexcept;

} // namespace doctor
