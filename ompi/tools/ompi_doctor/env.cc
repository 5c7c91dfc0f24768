#include "commands.h"
#include "install.h"

#include <cstdio>

namespace doctor {

int run_env()
{
    const Install install = find_install();
    for (const std::string &name : stale_variables(install)) {
        printf("unset %s\n", name.c_str());
    }
    for (const auto &[name, value] : plugin_variables(install)) {
        printf("export %s=%s\n", name.c_str(), shell_word(value).c_str());
    }
    return nothing_wrong;
}

} // namespace doctor
