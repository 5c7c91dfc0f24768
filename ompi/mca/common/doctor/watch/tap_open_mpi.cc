// Open MPI's own log. 4.1 calls opal_output_verbose; 5.0 asks opal_output_check_verbosity and then calls
// opal_output. Each series imports only its own pair, so one table serves both.
#include "bridge/open_mpi.h"
#include "session.h"
#include "speak/examine.h"
#include "watch/imports.h"
#include "watch/taps.h"

#include <cstdio>
#include <cstring>

namespace doctor {
namespace {

const char *const source = "Open MPI";

void *real_verbose;
void *real_check;
void *real_output;
void *real_btl_error;

enum class NextLine { plain, shown_verbose, hidden_verbose };
thread_local NextLine next_line = NextLine::plain;

// The MCA base narrates what the doctor sees for itself, except for why it rejects a file that did load.
bool is_narration(const char *format)
{
    return starts_with_any(format, {"mca: base:", "mca:base:", "select: ", "in cm pml", "hwloc:", "%s getting topology",
                                    "check:select"}) ||
           (starts_with(format, "mca_base_component_repository_open") && !contains_any(format, {"valid", "interface"}));
}

void hear_verbose(const char *format, va_list arguments)
{
    if (hears_verbose_lines() && !is_narration(format)) {
        record_formatted(source, Level::detail, format, arguments);
    }
}

void output_verbose(int level, int stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hear_verbose(format, arguments);
    doctor_forward_verbose(level, stream, format, arguments);
    va_end(arguments);
}

bool check_verbosity(int level, int stream)
{
    const bool wanted = reinterpret_cast<bool (*)(int, int)>(real_check)(level, stream);
    if (!wanted && !hears_verbose_lines()) {
        return false;
    }
    next_line = wanted ? NextLine::shown_verbose : NextLine::hidden_verbose;
    return true;
}

// Components report errors on stream 0. After MPI_Init a line is known for an error only by its words.
bool is_error_line(int stream, const char *format)
{
    if (session().initialising) {
        return stream == 0 || contains(format, "Error");
    }
    return contains_any(format, {"Error", "errno", " failed"});
}

void output(int stream, const char *format, ...)
{
    const NextLine kind = std::exchange(next_line, NextLine::plain);
    bool is_new_error = false;
    va_list arguments;
    va_start(arguments, format);
    if (kind != NextLine::plain && !contains(format, "Error: ")) {
        hear_verbose(format, arguments);
    } else if (has_patience() && is_error_line(stream, format)) {
        is_new_error = record_formatted(source, Level::error, format, arguments);
    }
    if (kind != NextLine::hidden_verbose) {
        doctor_forward_output(stream, format, arguments);
    }
    va_end(arguments);
    if (is_new_error) {
        examine_late_line();
    }
}

// BTL_ERROR writes its prefix, its text and its line end in three calls.
int btl_error(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (has_patience() && !starts_with(format, "[%s]") && !starts_with(format, "%s[")) {
        record_line(source, Level::error, text);
    }
    return reinterpret_cast<int (*)(const char *, ...)>(real_btl_error)("%s", text);
}

} // namespace

const ImportTap *find_import_tap(const char *name)
{
    static const ImportTap taps[] = {
        {"opal_output", reinterpret_cast<void *>(output), &real_output, Lifetime::session},
        {"opal_output_verbose", reinterpret_cast<void *>(output_verbose), &real_verbose, Lifetime::init},
        {"opal_output_check_verbosity", reinterpret_cast<void *>(check_verbosity), &real_check, Lifetime::init},
        {"mca_btl_base_err", reinterpret_cast<void *>(btl_error), &real_btl_error, Lifetime::session},
        ucx_context_tap,
        fabric_tap,
    };
    // Most imports of libmpi start with "opal_" or "ompi_", so the sixth letter settles nearly all.
    const size_t length = strnlen(name, 6);
    for (const ImportTap &tap : taps) {
        if (length == 6 && tap.name[5] == name[5] && strcmp(tap.name, name) == 0) {
            return &tap;
        }
    }
    return nullptr;
}

void tap_open_mpi_logs()
{
    renew_patience();
    forget_patched_files();
    patch_new_imports();
}

} // namespace doctor
