/* Open MPI 5.0 installs headers that include this one, but not this one. They need only the types.
 * libopen-pal does not export the functions, so a call must not compile. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

typedef pthread_mutex_t opal_thread_internal_mutex_t;
typedef pthread_cond_t opal_thread_internal_cond_t;

#define DOCTOR_UNAVAILABLE __attribute__((error("Open MPI does not export this function")))

int opal_thread_internal_mutex_init(opal_thread_internal_mutex_t *mutex, bool recursive) DOCTOR_UNAVAILABLE;
void opal_thread_internal_mutex_lock(opal_thread_internal_mutex_t *mutex) DOCTOR_UNAVAILABLE;
int opal_thread_internal_mutex_trylock(opal_thread_internal_mutex_t *mutex) DOCTOR_UNAVAILABLE;
void opal_thread_internal_mutex_unlock(opal_thread_internal_mutex_t *mutex) DOCTOR_UNAVAILABLE;
void opal_thread_internal_mutex_destroy(opal_thread_internal_mutex_t *mutex) DOCTOR_UNAVAILABLE;
int opal_thread_internal_cond_init(opal_thread_internal_cond_t *condition) DOCTOR_UNAVAILABLE;
void opal_thread_internal_cond_signal(opal_thread_internal_cond_t *condition) DOCTOR_UNAVAILABLE;
void opal_thread_internal_cond_destroy(opal_thread_internal_cond_t *condition) DOCTOR_UNAVAILABLE;
