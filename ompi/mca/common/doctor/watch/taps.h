// Listens to the logs of Open MPI, UCX and libfabric. The user sees exactly the lines that they would have seen.
#pragma once

#include "watch/watch.h"

namespace doctor {

void tap_open_mpi_logs(Journal &journal);
// Repeat it once the launcher is reached: ORTE puts its own function in the slot.
void tap_show_help(const Watch &watch);

void tap_ucx(Journal &journal);
// After MPI_Init only UCX's errors are heard, at the user's own log level.
void tap_late_ucx_errors();

// Hears UCX's reasons for as long as it exists.
class UcxTap {
public:
    explicit UcxTap(bool with_component_log);
    UcxTap(const UcxTap &) = delete;
    UcxTap &operator=(const UcxTap &) = delete;
    ~UcxTap();

private:
    void (*pop_handler_)() = nullptr;
    int *level_ = nullptr;
    int *component_level_ = nullptr;
    int users_component_level_ = 0;
};

void tap_libfabric(Journal &journal);

// Hears libfabric's log for as long as it exists.
class LibfabricTap {
public:
    LibfabricTap();
    LibfabricTap(const LibfabricTap &) = delete;
    LibfabricTap &operator=(const LibfabricTap &) = delete;
    ~LibfabricTap();

private:
    bool imported_ = false;
};

} // namespace doctor
