/* Open MPI 5.0 installs headers that include this one, but not this one. */
#pragma once

#include <sched.h>

static inline void opal_thread_yield(void)
{
    sched_yield();
}
