// The doctor's state, from the start of MPI_Init (or of the first session) to the end of MPI.
#pragma once

#include "bridge/variables.h"
#include "facts/census.h"
#include "support/fixed_text.h"

#include <atomic>
#include <cerrno>
#include <climits>
#include <mutex>
#include <pthread.h>
#include <utility>

namespace doctor {

// Copies of the variables, which stay valid while MPI shuts down.
struct Options {
    bool watch_mtl = true;
    bool syslog = false;
    int report = DOCTOR_PROBLEMS;
    int timeout = 0;
    bool save_healthy = true;
    std::string output_dir; // expanded
    Strings ignore;
    std::string site_note;
};

constexpr int no_candidate = -1;

// What the initialising thread is doing. Plain data, since the signal handler reads it.
struct Activity {
    Step step = Step::none;
    int candidate = no_candidate; // index in the facts
    FixedText<15> framework;
    FixedText<63> component;
    const char *file = nullptr; // being loaded
    double since = 0;
};

struct Session {
    // Guards all that follows, except in the signal handler. Never held while a candidate runs.
    std::recursive_mutex lock;
    std::atomic<bool> watching{false};
    std::atomic<bool> initialising{false};
    std::atomic<bool> facts_were_lost{false}; // for want of memory
    pthread_t init_thread{};

    Options options;
    Facts facts;
    Activity activity;
    Views registered_names; // Open MPI keeps the text until it ends, also of a component that it has closed
    int next_variable = 0;

    std::vector<int> local_ranks; // empty until the launcher is reached
    bool exchanged = false;
    bool trial_is_safe = false;
    Digest digest;
    Standing standing;

    FixedText<PATH_MAX> meeting_place; // a path prefix, private to this job on this host
    FixedText<200> report_stem;        // how this process's report files start
    std::string start_time;
};

// Never destroyed: the timer and the signal handler may run while the process exits.
Session &session();

using Lock = std::lock_guard<std::recursive_mutex>;

double now();
void sleep_for(double seconds);
bool on_init_thread();
bool is_local_leader();
// 0 for the host of rank 0.
int host_position();

// The candidate's place in the facts, or no_candidate.
int index_of(const Candidate *candidate);
int index_of(std::string_view framework, std::string_view name);

// Runs a piece of the doctor under the session's lock. Open MPI sees neither an exception nor a changed errno.
template <class Work> void guarded(Work work) noexcept
{
    const int saved_errno = errno;
    try {
        const Lock lock(session().lock);
        work();
    } catch (const std::bad_alloc &) {
        session().facts_were_lost = true;
    } catch (const std::exception &) { // The job matters more than the diagnosis.
    }
    errno = saved_errno;
}

// Starts a thread that no signal is delivered to. False if there are no resources for one.
bool start_thread(void *(*run)(void *), void *argument);

} // namespace doctor
