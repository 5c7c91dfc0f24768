// The result variables, which a program reads through MPI_T.
#pragma once

#include "report/finding.h"

namespace doctor {

void set_results(const Findings &findings, const Facts &facts);

} // namespace doctor
