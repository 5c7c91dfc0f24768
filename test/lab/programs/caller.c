/* An MPI program that runs its argument as a shell command between MPI_Init and MPI_Finalize, and ends as that did. */
#include <mpi.h>
#include <stdlib.h>
#include <sys/wait.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const int status = argc > 1 ? system(argv[1]) : 0;
    MPI_Finalize();
    return WEXITSTATUS(status);
}
