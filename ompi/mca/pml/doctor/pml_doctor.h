#pragma once

#include "bridge/components.h"

#include "ompi/mca/pml/pml.h"

#ifdef MCA_PML_BASE_VERSION_2_1_0
#define PML_INTERFACE MCA_PML_BASE_VERSION_2_1_0
#else
#define PML_INTERFACE MCA_PML_BASE_VERSION_2_0_0
#endif
