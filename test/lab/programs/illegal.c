/* Dies of SIGILL after MPI_Init, in the way that its argument names. */
#include <mpi.h>
#include <signal.h>
#include <string.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    if (0 == strcmp(argv[1], "foreign")) {
        /* Only AMD's processors of 2011 to 2016 have the first, and only Intel's Xeon Phi the second. */
        __asm__ volatile("vprotd $1, %%xmm0, %%xmm0\n vexp2ps %%zmm0, %%zmm0" ::: "xmm0");
    } else if (0 == strcmp(argv[1], "trap")) {
        __builtin_trap();
    } else {
        raise(SIGILL);
    }
    return MPI_Finalize();
}
