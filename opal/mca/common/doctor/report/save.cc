#include "report/save.h"

#include "support/fixed_text.h"
#include "support/text.h"

#include <cerrno>
#include <climits>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace doctor {
namespace {

using Path = FixedText<PATH_MAX>;
constexpr mode_t report_mode = 0640;

void make_folders(std::string_view folder)
{
    for (size_t end = 1; end <= folder.size(); end++) {
        if (end == folder.size() || folder[end] == '/') {
            mkdir(Path().assign(folder.substr(0, end)).c_str(), 0777);
        }
    }
}

int fill(int descriptor, std::string_view content)
{
    return write_all(descriptor, content) && fchmod(descriptor, report_mode) == 0 ? 0 : errno;
}

// An unnamed file vanishes if the process is killed before it is whole.
int save_unnamed(const char *folder, const Path &path, std::string_view content)
{
    const int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, report_mode);
    if (descriptor < 0) {
        return errno;
    }
    int error = fill(descriptor, content);
    Path handle;
    handle << "/proc/thread-self/fd/" << static_cast<unsigned long long>(descriptor);
    if (error == 0 && linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) != 0) {
        error = errno;
    }
    close(descriptor);
    return error;
}

// NFS and Lustre have no unnamed files. There a kill can leave a hidden *.part, but never a partial report.
int save_by_link(const char *folder, const char *name, const Path &path, std::string_view content)
{
    Path part;
    part << folder << "/." << name << ".part";
    const int descriptor = open(part.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, report_mode);
    if (descriptor < 0) {
        return errno;
    }
    int error = fill(descriptor, content);
    if (close(descriptor) != 0 && error == 0) {
        error = errno;
    }
    if (error == 0 && link(part.c_str(), path.c_str()) != 0) {
        error = errno;
    }
    unlink(part.c_str());
    return error;
}

} // namespace

std::string time_stamp(time_t time)
{
    tm utc{};
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time, &utc));
    return stamp;
}

std::string file_name_part(std::string_view text)
{
    std::string name(text.substr(0, 64));
    for (char &c : name) {
        const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-';
        c = plain || (c == '.' && &c != name.data()) ? c : '_';
    }
    return name;
}

std::string expand_folder(std::string_view pattern, const std::string &job, const std::string &user)
{
    std::string folder;
    for (size_t i = 0; i < pattern.size(); i++) {
        const std::string_view code = pattern.substr(i, 2);
        if (is_one_of(code, {"%j", "%u", "%%"})) {
            folder += code == "%%" ? "%" : file_name_part(code == "%j" ? job : user);
            i++;
        } else {
            folder += pattern[i];
        }
    }
    return folder;
}

bool write_all(int descriptor, std::string_view text)
{
    while (!text.empty()) {
        const ssize_t written = write(descriptor, text.data(), text.size());
        if (written < 0 && errno != EINTR) {
            return false;
        }
        text.remove_prefix(written > 0 ? static_cast<size_t>(written) : 0);
    }
    return true;
}

int save_file(const char *folder, const char *name, std::string_view content)
{
    // Writing past this limit would raise SIGXFSZ, which kills the job.
    rlimit largest{};
    if (getrlimit(RLIMIT_FSIZE, &largest) == 0 && largest.rlim_cur < content.size()) {
        return EFBIG;
    }
    if (std::string_view(folder).size() + std::string_view(name).size() + 16 > PATH_MAX) {
        return ENAMETOOLONG;
    }
    if (access(folder, F_OK) != 0) {
        make_folders(folder);
        if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
            return errno;
        }
    }
    Path path;
    path << folder << "/" << name;
    const int error = save_unnamed(folder, path, content);
    return error == 0 || error == EEXIST ? error : save_by_link(folder, name, path, content);
}

} // namespace doctor
