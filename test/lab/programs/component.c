/* A pml, mtl, btl or coll component that misbehaves as -DIN_OPEN=... or -DIN_INIT=... says, and then declines.
 * It needs no Open MPI header: these offsets are the same in 4.1 and 5.0. */
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef NAME
#define FRAMEWORK btl
#define NAME faulty
#endif
#ifndef IN_OPEN
#define IN_OPEN (void) 0
#endif
#ifndef IN_INIT
#define IN_INIT (void) 0
#endif

/* A coll declines by a status, and the others by a null pointer. */
#ifndef INIT_RESULT
#define INIT_RESULT NULL
#endif
/* 5.0 starts only colls of interface 2.4, and 6.0 only colls and sharedfps of 3.0. */
#ifndef INTERFACE_MAJOR
#define INTERFACE_MAJOR 2
#endif
#ifndef INTERFACE_MINOR
#define INTERFACE_MINOR 0
#endif

#define TEXT_OF(word) #word
#define TEXT(word) TEXT_OF(word)
#define SYMBOL_OF(framework, name) mca_##framework##_##name##_component
#define SYMBOL(framework, name) SYMBOL_OF(framework, name)

void opal_output(int stream, const char *format, ...);
void opal_output_verbose(int level, int stream, const char *format, ...);
int opal_output_check_verbosity(int level, int stream);
void ompi_rte_abort(int status, char *format, ...);
int needed_function(void);

int *volatile nowhere;

void segfault(void)
{
    *nowhere = 1;
}

static void *crash_with_the_other(void *barrier)
{
    pthread_barrier_wait(barrier);
    segfault();
    return NULL;
}

/* The calling thread is one of the two, or else only waits for them. */
void crash_in_two_threads(int is_one_of_them)
{
    pthread_barrier_t barrier;
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    for (int started = is_one_of_them; started < 2; started++) {
        pthread_create(&thread, NULL, crash_with_the_other, &barrier);
    }
    if (is_one_of_them) {
        crash_with_the_other(&barrier);
    }
    sleep(30);
}

static void *exit_after_init(void *unused)
{
    (void) unused;
    while (0 != access("started", F_OK)) {
        usleep(10000);
    }
    exit(7);
}

/* As a transport's progress thread may. The component must be linked with -z nodelete. */
void exit_later(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, exit_after_init, NULL);
}

int overflow_stack(int depth) /* NOLINT(misc-no-recursion) */
{
    volatile char frame[4096] = {0};
    return depth < 0 ? 0 : overflow_stack(depth + 1) + frame[depth % 4096];
}

/* Aborts inside malloc, with its lock held. */
void corrupt_heap(void)
{
    char *block = malloc(100000);
    nowhere = (int *) block;
    memset(nowhere, 0x41, malloc_usable_size(block) + 64);
    free(block);
}

void flood_log(void)
{
    for (long line = 0;; line++) {
        opal_output(line < 3 ? 0 : -1, "Error: cannot register region %ld", line);
    }
}

static int open_component(void)
{
    IN_OPEN;
    return 0;
}

static void *init_component(int *count)
{
    IN_INIT;
    void *result = INIT_RESULT;
    if (NULL == result) {
        *count = 0;
    }
    return result;
}

struct {
    int mca_version[3];
    char project[16];
    int project_version[3];
    char framework[32];
    int framework_version[3];
    char name[64];
    int version[3];
    int (*open)(void);
    char unused[96];
    void *(*init)(int *);
    char more[64];
} SYMBOL(FRAMEWORK, NAME) = {.mca_version = {2, 1, 0},
                             .project = "ompi",
                             .framework = TEXT(FRAMEWORK),
                             .framework_version = {INTERFACE_MAJOR, INTERFACE_MINOR, 0},
                             .name = TEXT(NAME),
                             .open = open_component,
                             .init = init_component};
