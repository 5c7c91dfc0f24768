/* The loader's side of the variables, beyond what bridge/variables.h declares. */
#pragma once

#include "bridge/variables.h"

/* Once registered, they stay so until Open MPI is finalised. */
bool doctor_variables_are_registered(void);
/* Also true for a bad value of pml_doctor_enable, which the plugin reports. */
bool doctor_needs_plugin(void);
