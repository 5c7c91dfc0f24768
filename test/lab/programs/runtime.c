/* Stands in for runtimes that the lab lacks.
 *   device     sends a buffer that the CPU may not touch, as GPU memory is
 *   safepoint  takes SIGSEGV for its own ends before MPI_Init and raises it afterwards, as Java and Julia do */
#include <mpi.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BYTES = 128, RESERVED = 8 << 20 };
static char *page;

static void open_page(int signal, siginfo_t *info, void *context)
{
    (void) context;
    if (info->si_addr != page) {
        _exit(128 + signal);
    }
    mprotect(page, BYTES, PROT_READ | PROT_WRITE);
}

int main(int argc, char **argv)
{
    char received[BYTES];
    int rank = 0;
    const int safepoint = 0 == strcmp(argv[1], "safepoint");
    page = (char *) mmap(NULL, RESERVED, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + RESERVED / 2;
    if (safepoint) {
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_page, .sa_flags = SA_SIGINFO}, NULL);
    }
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (safepoint) {
        *(volatile char *) page = 1;
    }
    MPI_Sendrecv(page, BYTES, MPI_CHAR, !rank, 0, received, BYTES, MPI_CHAR, !rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
