/* buggy WHAT: two ranks with a bug of their own, for which no transport is to blame.
 *   abort, exit, kill  rank 1 ends that way, and rank 0 then sends to it
 *   overrun            sends far more than its buffer holds
 *   bsend              calls MPI_Bsend with no buffer attached
 *   init-twice         calls MPI_Init again
 *   huge-window        asks for a window of 1 PiB */
#include <fcntl.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BYTES = 1000000, PAGE = 65536 };

static void lose_peer(const char *how, int rank)
{
    if (1 != rank) {
        usleep(200000);
        MPI_Send(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else if (0 == strcmp(how, "abort")) {
        MPI_Abort(MPI_COMM_WORLD, 7);
    } else if (0 == strcmp(how, "exit")) {
        exit(7);
    } else {
        raise(SIGKILL);
    }
}

static void send_badly(const char *how, int rank)
{
    char *buffer = mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(buffer, 1 == rank ? BYTES : PAGE, PROT_READ | PROT_WRITE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (1 == rank) {
        MPI_Recv(buffer, BYTES, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (0 == strcmp(how, "bsend")) {
        MPI_Bsend(buffer, PAGE, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Send(buffer, BYTES, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    const char *bug = argv[1];
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (0 == strcmp(bug, "init-twice")) {
        MPI_Init(&argc, &argv);
    } else if (0 == strcmp(bug, "huge-window")) {
        void *base = NULL;
        MPI_Win window = MPI_WIN_NULL;
        close(creat("asked-for-window", 0600));
        MPI_Win_allocate((MPI_Aint) 1 << 50, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    } else if (0 == strcmp(bug, "overrun") || 0 == strcmp(bug, "bsend")) {
        send_badly(bug, rank);
    } else {
        lose_peer(bug, rank);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
