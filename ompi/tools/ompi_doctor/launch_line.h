// What a launch line, such as "mpirun -np 2 --mca pml ucx ./app", says.
#pragma once

#include "install.h"

namespace doctor {

// The variables that it gives the ranks, MCA ones as OMPI_MCA_*.
Dictionary variables_on_line(const Strings &line);
// What the ranks will have: from the line, or else from the environment.
std::string launch_variable(const Strings &line, const std::string &name);

// Marks the settings that come from this line, so that fixes are worded for it.
void note_launch_line(const Strings &line, Facts &facts);

// This host and the settings, as a rank of that launch would find them.
Facts facts_before_launch(const Strings &line, const Install &install);

// The first word after the launcher that is a program which needs one of these libraries, or empty.
std::string program_linked_to(const Strings &line, Choices libraries);

bool may_use_other_hosts(const Strings &line);

} // namespace doctor
