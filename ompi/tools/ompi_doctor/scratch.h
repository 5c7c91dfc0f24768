// A private folder that goes away with this object, also when the tool is interrupted.
#pragma once

#include "supervise.h"

namespace doctor {

class Scratch {
public:
    // Under that folder, or else under TMPDIR or /tmp. `path` is empty if none can be written to.
    explicit Scratch(const char *preferred = nullptr);
    Scratch(const Scratch &) = delete;
    Scratch &operator=(const Scratch &) = delete;
    ~Scratch();

    std::string path;

private:
    HeldSignals signals_;
};

} // namespace doctor
