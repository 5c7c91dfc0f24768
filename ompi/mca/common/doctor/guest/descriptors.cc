#include "guest/descriptors.h"

#include "guest/filter.h"

#include <cerrno>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

namespace doctor {

void make_room_for_descriptors()
{
    constexpr int needed = 3;
    if (may_be_filtered) {
        return;
    }
    int trials[needed];
    for (int &trial : trials) {
        trial = open("/", O_PATH | O_CLOEXEC);
    }
    const bool is_full = trials[needed - 1] < 0 && errno == EMFILE;
    for (const int trial : trials) {
        if (trial >= 0) {
            close(trial);
        }
    }
    if (is_full && unshare(CLONE_FILES) == 0) {
        for (int i = 0; i < needed; i++) {
            close(STDERR_FILENO + 1 + i);
        }
    }
}

} // namespace doctor
