// Open MPI's own log. 4.1 calls opal_output_verbose; 5.0 asks opal_output_check_verbosity and then calls
// opal_output. Each series imports only its own pair, so one table serves both.
#include "bridge/open_mpi.h"
#include "watch/imports.h"
#include "watch/log.h"
#include "watch/taps.h"

#include <cstdio>

namespace doctor {
namespace {

const char *const source = "Open MPI";

Journal *journal;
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

// The error macros of hcoll, ucc and UCX's components write verbose lines.
bool is_verbose_error(const char *format)
{
    return contains(format, "Error: ");
}

void hear_verbose(const char *format, va_list arguments)
{
    if (hears_verbose_lines(*journal) && !is_narration(format)) {
        record_formatted(*journal, source, is_verbose_error(format) ? Level::error : Level::detail, format, arguments);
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
    if (!wanted && !hears_verbose_lines(*journal)) {
        return false;
    }
    next_line = wanted ? NextLine::shown_verbose : NextLine::hidden_verbose;
    return true;
}

// Components report errors on stream 0. After MPI_Init a line is known for an error only by its words.
bool is_error_line(int stream, const char *format)
{
    if (journal->initialising) {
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
    if (kind != NextLine::plain && !is_verbose_error(format)) {
        hear_verbose(format, arguments);
    } else if (has_patience(*journal) && is_error_line(stream, format)) {
        is_new_error = record_formatted(*journal, source, Level::error, format, arguments);
    }
    if (kind != NextLine::hidden_verbose) {
        doctor_forward_output(stream, format, arguments);
    }
    va_end(arguments);
    if (is_new_error) {
        journal->announce_news();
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
    if (has_patience(*journal) && !starts_with(format, "[%s]") && !starts_with(format, "%s[")) {
        record_line(*journal, source, Level::error, text);
    }
    return reinterpret_cast<int (*)(const char *, ...)>(real_btl_error)("%s", text);
}

} // namespace

void tap_open_mpi_logs(Journal &given)
{
    journal = &given;
    renew_patience();
    add_import_tap({"opal_output", reinterpret_cast<void *>(output), &real_output, Lifetime::session});
    add_import_tap({"opal_output_verbose", reinterpret_cast<void *>(output_verbose), &real_verbose, Lifetime::init});
    add_import_tap(
        {"opal_output_check_verbosity", reinterpret_cast<void *>(check_verbosity), &real_check, Lifetime::init});
    add_import_tap({"mca_btl_base_err", reinterpret_cast<void *>(btl_error), &real_btl_error, Lifetime::session});
}

} // namespace doctor
