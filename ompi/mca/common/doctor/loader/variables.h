/* The loader's side of the variables, beyond what bridge/variables.h declares. */
#pragma once

#include "bridge/variables.h"

/* The two that turn the doctor on, and its status. Each further one would cost every job 20,000 instructions.
 * False if they are registered, as they are until Open MPI is finalised. */
bool doctor_register_essential_variables(void);
/* Also true for a bad value of pml_doctor_enable, which the plugin reports. */
bool doctor_needs_plugin(void);
