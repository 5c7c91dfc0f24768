/* Sets a handler for SIGSEGV and only then loads MPI, as Julia does.
 *   safepoint   touches a page that it has protected, which its handler then opens
 *   null        follows a null pointer, which is a bug
 *   no-handler  touches that page without having set a handler, which is a bug too */
#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static char *page;

static void on_fault(int signal, siginfo_t *info, void *context)
{
    (void) context;
    if (info->si_addr != page || 0 != mprotect(page, 1, PROT_WRITE)) {
        _exit(128 + signal);
    }
}

int main(int argc, char **argv)
{
    page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (0 != strcmp(argv[1], "no-handler")) {
        sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    }
    void *mpi = dlopen("libmpi.so", RTLD_NOW | RTLD_GLOBAL);
    ((int (*)(int *, char ***)) dlsym(mpi, "MPI_Init"))(&argc, &argv);
    volatile char *target = 0 == strcmp(argv[1], "null") ? NULL : page;
    *target = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
    return ((int (*)(void)) dlsym(mpi, "MPI_Finalize"))();
}
