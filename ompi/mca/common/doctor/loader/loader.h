/* The small object that Open MPI loads, under any series. It registers the variables, and only when the doctor is on
 * does it load a plugin and pass the components' events to it. */
#pragma once

#include <stdbool.h>

/* A component's register function passes its return address, which tells which Open MPI is calling. False if the
 * component is to decline. */
bool doctor_loader_register(const char *framework, const void *caller);
/* Does nothing unless this process is mpirun. */
void doctor_loader_enter_launcher(const void *caller);
/* Returns whether the doctor is watching. */
bool doctor_loader_open(void);
void doctor_loader_init_end(void);
void doctor_loader_init_error(void);
void doctor_loader_close(void);
