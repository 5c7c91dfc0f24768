/* read_settings FILE: prints what Open MPI's own parser takes from a settings file. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

static void print(const char *name, const char *value)
{
    printf("READ OMPI_MCA_%s=%s\n", name, NULL != value ? value : "");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int (*parse)(const char *, void (*)(const char *, const char *)) = dlsym(RTLD_DEFAULT, "opal_util_keyval_parse");
    parse(argv[1], print);
    return MPI_Finalize();
}
