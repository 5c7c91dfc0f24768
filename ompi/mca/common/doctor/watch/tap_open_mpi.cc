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
void *real_support_level;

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

// Only BTL_ERROR and BTL_OUTPUT call this in libopen-pal. They write a prefix, the text and the line end in three
// calls.
int print_for_btl(FILE *stream, const char *format, va_list arguments)
{
    if (stream == stderr && has_patience(*journal) && !starts_with_any(format, {"[%s]", "%s["})) {
        record_formatted(*journal, source, Level::error, format, arguments);
    }
    return vfprintf(stream, format, arguments);
}

int checked_print_for_btl(FILE *stream, int /*checks*/, const char *format, va_list arguments)
{
    return print_for_btl(stream, format, arguments);
}

// It logs its verdict in these words, but unheard if it is part of a libopen-pal that binds its own calls.
int ucx_support_level(void *context)
{
    const char *const lines[] = {"support level is none", "support level is transports only"};
    const int level = reinterpret_cast<decltype(&ucx_support_level)>(real_support_level)(context);
    bool is_unheard = false;
    if ((level == 0 || level == 1) && hears_verbose_lines(*journal)) {
        journal->guarded([&] {
            is_unheard = !any_in(journal->candidate(journal->activity.candidate).log,
                                 [&](const LogLine &line) { return contains(line.text, lines[level]); });
        });
    }
    if (is_unheard) {
        record_line(*journal, source, Level::detail, lines[level]);
    }
    return level;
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
    add_import_tap({"vfprintf", reinterpret_cast<void *>(print_for_btl), nullptr, Lifetime::session, Importers::opal});
    add_import_tap({"__vfprintf_chk", reinterpret_cast<void *>(checked_print_for_btl), nullptr, Lifetime::session,
                    Importers::opal});
    add_import_tap({"opal_common_ucx_support_level", reinterpret_cast<void *>(ucx_support_level), &real_support_level,
                    Lifetime::init});
}

} // namespace doctor
