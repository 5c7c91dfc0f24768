// What each series of Open MPI has and does. Code asks this table, and never compares version numbers for it.
#pragma once

#include "facts/facts.h"

namespace doctor {

struct Series {
    int first_major;
    char shm_btl[8];
    char launcher_option[12];  // sets an MCA variable of the launcher's own
    bool has_smsc;             // single copy is a framework, and no variable of the shared-memory btl
    bool has_accelerators;     // GPU support is a framework, which covers ROCm too
    bool has_openib_and_pt2pt; // btl openib and osc pt2pt
    bool has_own_launcher;     // mpirun is part of Open MPI, and no PRRTE that may be installed elsewhere
    bool may_speak_pmi;        // if built --with-pmi; PMIx otherwise
    bool btls_start_first;     // before the pml is chosen, whichever that is
    bool alone_starts_daemon;  // a program that runs without a launcher starts orted
};

// An unknown version is taken for the nearest series.
const Series &series_of(std::string_view version);
const Series &series_of(const Facts &facts);

} // namespace doctor
