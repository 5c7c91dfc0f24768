#include "session.h"

#include "facts/queries.h"

#include <csignal>
#include <ctime>

namespace doctor {

Session &session()
{
    alignas(Session) static char storage[sizeof(Session)];
    static Session *const only = new (storage) Session;
    return *only;
}

double now()
{
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

void sleep_for(double seconds)
{
    const auto whole = static_cast<time_t>(seconds);
    timespec left{whole, static_cast<long>((seconds - static_cast<double>(whole)) * 1e9)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
}

bool on_init_thread()
{
    return session().initialising && pthread_equal(session().init_thread, pthread_self()) != 0;
}

bool is_local_leader()
{
    const Session &state = session();
    const Job &job = state.facts.job;
    return state.local_ranks.empty() ? job.rank % job.local_size == 0 : state.local_ranks[0] == job.rank;
}

int host_position()
{
    const Session &state = session();
    const Job &job = state.facts.job;
    if (state.local_ranks.empty()) {
        return job.rank / job.local_size;
    }
    return (state.local_ranks[0] + job.local_size - 1) / job.local_size;
}

int index_of(const Candidate *candidate)
{
    return candidate != nullptr ? static_cast<int>(candidate - session().facts.candidates.data()) : no_candidate;
}

int index_of(std::string_view framework, std::string_view name)
{
    return index_of(find_candidate(session().facts, framework, name));
}

bool start_thread(void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, size_t{1} << 20U);
    pthread_t thread{};
    // A program with large thread-local arrays needs the default stack.
    bool started = pthread_create(&thread, &attributes, run, argument) == 0;
    if (!started && pthread_create(&thread, nullptr, run, argument) == 0) {
        started = pthread_detach(thread) == 0;
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return started;
}

} // namespace doctor
