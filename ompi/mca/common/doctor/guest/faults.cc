#include "guest/faults.h"

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <initializer_list>
#include <pthread.h>

namespace doctor {
namespace {

// Null while no thread is protected.
std::atomic<sigjmp_buf *> way_out{nullptr};
std::atomic<pthread_t> protected_thread{};

} // namespace

bool survives(void (*work)(void *), void *argument)
{
    sigset_t faults;
    sigset_t before;
    sigemptyset(&faults);
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
        sigaddset(&faults, signal);
    }
    sigjmp_buf here;
    volatile bool survived = false;
    pthread_sigmask(SIG_UNBLOCK, &faults, &before);
    if (sigsetjmp(here, 0) == 0) {
        protected_thread = pthread_self();
        way_out = &here;
        work(argument);
        survived = true;
    }
    way_out = nullptr;
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return survived;
}

void escape_fault()
{
    sigjmp_buf *target = way_out;
    if (target != nullptr && pthread_equal(protected_thread, pthread_self()) != 0) {
        siglongjmp(*target, 1);
    }
}

} // namespace doctor
