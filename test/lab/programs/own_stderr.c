/* own_stderr before|after HOW: an MPI program that puts something of its own at descriptor 2, before or after MPI_Init.
 * It then asks for a window and handles the error, and at the end prints how many bytes it finds that it never wrote.
 *   file, pipe, socket   what takes the descriptor
 *   full                 a pipe that nobody reads takes it and standard output's, and is full
 *   broken               the same, with the reading end closed
 *   closed               nothing takes it */
#define _GNU_SOURCE
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void fill(int descriptor)
{
    fcntl(descriptor, F_SETFL, O_NONBLOCK);
    while (write(descriptor, "x", 1) == 1) {
    }
    fcntl(descriptor, F_SETFL, 0);
}

/* Returns the descriptor from which to read what arrives, or -1. */
static int replace_stderr(const char *how)
{
    int ends[2] = {-1, -1};
    if (0 == strcmp(how, "closed")) {
        close(STDERR_FILENO);
        return -1;
    }
    if (0 == strcmp(how, "file")) {
        ends[1] = open("data", O_CREAT | O_TRUNC | O_WRONLY, 0600);
        ends[0] = open("data", O_RDONLY);
    } else if (0 != (0 == strcmp(how, "socket") ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends))) {
        _exit(2);
    }
    dup2(ends[1], STDERR_FILENO);
    if (0 == strcmp(how, "full") || 0 == strcmp(how, "broken")) {
        dup2(ends[1], STDOUT_FILENO);
        0 == strcmp(how, "full") ? fill(ends[1]) : (void) close(ends[0]);
        return -1;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return ends[0];
}

int main(int argc, char **argv)
{
    char bytes[4096];
    const int results = dup(STDOUT_FILENO);
    const int is_early = 0 == strcmp(argv[1], "before");
    int reader = is_early ? replace_stderr(argv[2]) : -1;
    MPI_Init(&argc, &argv);
    reader = is_early ? reader : replace_stderr(argv[2]);

    MPI_Win window = MPI_WIN_NULL;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (MPI_SUCCESS == MPI_Win_create(bytes, sizeof bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window)) {
        MPI_Win_free(&window);
    }
    MPI_Finalize();
    const ssize_t found = reader >= 0 ? read(reader, bytes, sizeof bytes) : 0;
    dprintf(results, "APP foreign bytes %d\n", found > 0 ? (int) found : 0);
    return 0;
}
