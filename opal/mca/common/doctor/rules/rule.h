// All that a rule file includes: the facts, the builder, and judgements that many rules share.
#pragma once

#include "rules/diagnosis.h"

namespace doctor::rules {

bool failed(const Facts &facts);
// A call failed with a class of error that a transport gives. The others are the application's: a bad rank, a
// message that does not fit.
bool has_transport_error(const Failure &failure);
// The job fails or hangs because some peer cannot be reached, in MPI_Init or later.
bool peer_unreachable(const Facts &facts);
// MPI_Init fails because this framework's list cannot be honoured.
bool list_rejected(const Facts &facts, std::string_view framework);
bool no_pml_left(const Facts &facts);

// Loaded and allowed, but it would not start; or it could not be loaded at all.
bool dropped_out(const Candidate *candidate);
// Whether the failure happened in this candidate, or because it dropped out.
bool failure_lies_with(const Facts &facts, const Candidate &candidate);
// Whether the user's list for its framework names it.
bool asked_for(const Facts &facts, const Candidate &candidate);

// An error if the failure lies with the candidate, a warning if the job runs on without something that it
// would have used, and otherwise a note.
Severity cost_of_losing(const Facts &facts, const Candidate &candidate);

// The pml that is the best way on without `avoided`, or empty.
std::string other_pml(const Facts &facts, std::string_view avoided);
// Adds the fix that leaves a candidate out, merged with the lists in force, and says what that costs.
void fix_by_excluding(Diagnosis &diagnosis, const Facts &facts, const Candidate &candidate);
// Adds the fix that gives a setting another value, worded for where that setting stands.
Remedy &fix_by_changing(Diagnosis &diagnosis, const Setting &setting, const std::string &value);

// Adds the fix that puts a folder in front of the loader's path.
void fix_by_library_folder(Diagnosis &diagnosis, const Facts &facts, const std::string &folder);
// Adds a line of evidence if the file has a flaw.
void describe_flaw(Diagnosis &diagnosis, const FileCheck &file);
bool is_open_mpi_symbol(std::string_view symbol);

// The process failed while contacting its launcher, or gave up and runs alone.
bool launcher_not_reached(const Facts &facts);
// The launcher or its daemon among this process's parents, or empty.
std::string launcher_program(const Facts &facts);
// True also when that cannot be told.
bool launcher_is_of_this_install(const Facts &facts);

// UCX's line that a "transport" or a "network device" which the settings name does not exist.
const LogLine *ucx_misses(const Candidate &ucx, std::string_view kind);
// Which of this job's peers the selected pml ucx has no transport for.
enum class PathLack { none, within_host, between_hosts };
PathLack ucx_lacks_path(const Facts &facts);
// UCX_TLS without some transports, merged with the list in force, and with one that takes their place.
std::string ucx_list_without(const Facts &facts, const Strings &dropped, const std::string &instead);

// "ranks 4-7 on node2"
std::string describe_ranks(const Peer &peer);
// What goes on in a step, in words: "connecting to the other ranks".
std::string step_words(Step step);

} // namespace doctor::rules
