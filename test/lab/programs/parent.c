/* Rank 0 runs a shell command: "parent inside COMMAND" while MPI is up. With "after", every rank does, once MPI has
 * ended. The command's failure fails the job. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (0 == strcmp(argv[1], "inside") && 0 == rank && 0 != system(argv[2])) {
        return 1;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0 == strcmp(argv[1], "after") && 0 != system(argv[2]);
}
