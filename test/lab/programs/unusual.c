/* unusual WHAT: MPI programs that do what a plugin could trip over.
 *   spawn, fork, threads, sessions
 *   recovers   takes SIGSEGV for its own ends, before and after MPI_Init, as Java does
 *   chains     installs a handler after MPI_Init that calls the one before it, and crashes
 *   sealed     communicates while the doctor's code cannot be executed */
#define _GNU_SOURCE
#include <link.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 65536, THREADS = 4 };

static char *volatile page;
static volatile sig_atomic_t faults;
static struct sigaction earlier;

static int sum_of_ones(MPI_Comm communicator)
{
    int sum = 1;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, communicator);
    return sum;
}

static int spawn(char **argv)
{
    MPI_Comm other = MPI_COMM_NULL;
    MPI_Comm all = MPI_COMM_NULL;
    MPI_Comm_get_parent(&other);
    if (MPI_COMM_NULL == other) {
        MPI_Comm_spawn(argv[0], argv + 1, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    }
    MPI_Intercomm_merge(other, 0, &all);
    const int sum = sum_of_ones(all);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(&other);
    return sum;
}

/* Counts the children that end as they meant to. There must be no others. */
static int fork_children(void)
{
    int as_meant = 0;
    int status = 0;
    if (0 == fork()) {
        exit(3);
    }
    as_meant += wait(&status) > 0 && WIFEXITED(status) && 3 == WEXITSTATUS(status);
    if (0 == fork()) {
        close(STDERR_FILENO);
        abort();
    }
    as_meant += wait(&status) > 0 && WIFSIGNALED(status) && SIGABRT == WTERMSIG(status);
    return waitpid(-1, &status, __WALL | WNOHANG) < 0 ? as_meant : -1;
}

static void *work(void *communicator)
{
    for (int i = 0; i < 20; i++) {
        sum_of_ones(*(MPI_Comm *) communicator);
    }
    return NULL;
}

static int threads(void)
{
    pthread_t thread[THREADS];
    MPI_Comm own[THREADS];
    int joined = 0;
    for (int i = 0; i < THREADS; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &own[i]);
        pthread_create(&thread[i], NULL, work, &own[i]);
    }
    for (int i = 0; i < THREADS; i++) {
        joined += 0 == pthread_join(thread[i], NULL);
        MPI_Comm_free(&own[i]);
    }
    return joined;
}

static void run_session(void)
{
#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm communicator = MPI_COMM_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "lab", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &communicator);
    printf("APP session %d\n", sum_of_ones(communicator));
    MPI_Comm_free(&communicator);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
#endif
}

static void recover(int signal, siginfo_t *info, void *context)
{
    (void) signal, (void) info, (void) context;
    faults++;
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

static void chain(int signal, siginfo_t *info, void *context)
{
    earlier.sa_sigaction(signal, info, context);
    _exit(9);
}

static void handle_faults(void (*handler)(int, siginfo_t *, void *))
{
    const struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, &earlier);
}

static int fault(void)
{
    page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *page = 1;
    return faults;
}

/* The loader comes first, and then the plugin. */
static int protect_doctor(struct dl_phdr_info *file, size_t size, void *protection)
{
    (void) size;
    for (int i = 0; NULL != strstr(file->dlpi_name, "_doctor.so") && i < file->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
        const size_t slack = segment->p_vaddr % (size_t) getpagesize();
        if (PT_LOAD == segment->p_type && 0 != (segment->p_flags & PF_X)) {
            return 0 == mprotect((char *) file->dlpi_addr + segment->p_vaddr - slack, segment->p_memsz + slack,
                                 *(int *) protection) &&
                   NULL != strstr(file->dlpi_name, "plugin_doctor.so");
        }
    }
    return 0;
}

/* Returns 1 if the doctor's code was sealed. */
static int sealed(void)
{
    static char out[1 << 20];
    static char in[1 << 20];
    int rank = 0;
    int flag = 0;
    void *cell = NULL;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_allocate(sizeof rank, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);

    const int was_sealed = dl_iterate_phdr(protect_doctor, &(int){PROT_READ});
    for (int bytes = 1; bytes <= (int) sizeof out; bytes *= 4) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(in, bytes, MPI_CHAR, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
        MPI_Ssend(out, bytes, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Bcast(out, bytes, MPI_CHAR, 0, MPI_COMM_WORLD);
    }
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    dl_iterate_phdr(protect_doctor, &(int){PROT_READ | PROT_EXEC});

    MPI_Win_free(&window);
    return was_sealed;
}

/* Open MPI loads the topo components, the doctor's among them, only now. */
static int grid(void)
{
    MPI_Comm ring = MPI_COMM_NULL;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);
    return sum_of_ones(ring);
}

int main(int argc, char **argv)
{
    const char *what = argv[1];
    int result = 0;
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 0; 0 == strcmp(what, "sessions") && i < 3; i++) {
        run_session();
    }
    if (0 == strcmp(what, "recovers")) {
        handle_faults(recover);
        fault();
    }
    MPI_Init_thread(&argc, &argv, 0 == strcmp(what, "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &result);
    if (0 == strcmp(what, "spawn")) {
        result = spawn(argv);
    } else if (0 == strcmp(what, "fork")) {
        result = fork_children();
    } else if (0 == strcmp(what, "threads")) {
        result = threads();
    } else if (0 == strcmp(what, "sessions")) {
        run_session();
        result = sum_of_ones(MPI_COMM_WORLD);
    } else if (0 == strcmp(what, "recovers")) {
        handle_faults(recover);
        result = recover == earlier.sa_sigaction ? fault() : -1;
    } else if (0 == strcmp(what, "chains")) {
        handle_faults(chain);
        result = fault();
    } else if (0 == strcmp(what, "grid")) {
        result = grid();
    } else if (0 == strcmp(what, "sealed")) {
        result = sealed();
    }
    printf("APP %s %d\n", what, result);
    return MPI_Finalize();
}
