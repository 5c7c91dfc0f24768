// Failures that no rank can report: the launcher's own, and the loader's before main.
#pragma once

#include "install.h"
#include "report/json.h"
#include "supervise.h"

namespace doctor {

// A bounded record of what a launch printed.
class Transcript {
public:
    void add(std::string_view line);

    Strings messages; // the latest; one that stands between lines of dashes is joined up
    std::string loader_error;
    bool has_diagnosis = false; // a rank's doctor printed an error

private:
    bool between_dashes_ = false;
};

// Nothing if the failure is the application's own, or has been explained.
std::optional<Report> explain_failed_launch(const Strings &line, const Install &install, const Transcript &transcript,
                                            const Ending &ending, bool reached_mpi);

} // namespace doctor
