#include "process.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace doctor {

std::string find_program(const std::string &name)
{
    if (contains(name, "/")) {
        return access(name.c_str(), X_OK) == 0 ? name : "";
    }
    for (const std::string &folder : split(getenv("PATH") != nullptr ? getenv("PATH") : "", ":")) {
        if (std::string path = std::string(folder).append("/").append(name); access(path.c_str(), X_OK) == 0) {
            return path;
        }
    }
    return "";
}

void execute(const Strings &command, const Dictionary &variables)
{
    std::vector<char *> words;
    for (const std::string &word : command) {
        words.push_back(const_cast<char *>(word.c_str()));
    }
    words.push_back(nullptr);
    for (const auto &[name, value] : variables) {
        setenv(name.c_str(), value.c_str(), 1);
    }
    execvp(words[0], words.data());
}

std::string output_of(const Strings &command, const Dictionary &variables)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return "";
    }
    const pid_t child = fork();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
        execute(command, variables);
        _exit(127);
    }
    close(ends[1]);
    std::string output;
    char block[4096];
    for (ssize_t got = 0; (got = read(ends[0], block, sizeof block)) > 0;) {
        output.append(block, static_cast<size_t>(got));
    }
    close(ends[0]);
    if (child > 0) {
        waitpid(child, nullptr, 0);
    }
    return output;
}

} // namespace doctor
