#include "install.h"

#include "probes/machine.h"
#include "process.h"

#include <climits>
#include <stdexcept>

namespace doctor {
namespace {

const char *const path_variable = "OMPI_MCA_mca_base_component_path";

std::string real_path(const std::string &path)
{
    char resolved[PATH_MAX];
    return realpath(path.c_str(), resolved) != nullptr ? resolved : "";
}

bool has_plugin(const std::string &folder)
{
    return Machine().status(folder + "/mca_pml_doctor.so").has_value();
}

// The one beside the launcher, since another may come first on PATH.
std::string find_ompi_info(const std::string &launcher)
{
    const std::string mpirun =
        find_program(starts_with_any(base_name(launcher), {"mpirun", "mpiexec"}) ? launcher : "mpirun");
    if (!mpirun.empty() && contains_any(output_of({mpirun, "--version"}), {"HYDRA", "Intel", "MPICH"})) {
        throw std::runtime_error(mpirun +
                                 " belongs to MPICH or a relative of it, and the doctor works only with Open MPI");
    }
    const std::string beside = mpirun.empty() ? "" : find_program(dir_name(mpirun) + "/ompi_info");
    std::string ompi_info = beside.empty() ? find_program("ompi_info") : beside;
    if (ompi_info.empty()) {
        throw std::runtime_error("there is no Open MPI on PATH (no ompi_info). Load its module first");
    }
    return ompi_info;
}

std::string pmix_plugin_folder(const Install &install)
{
    const std::string libraries = output_of({install.ompi_info}, {{"LD_TRACE_LOADED_OBJECTS", "1"}});
    const std::string library = real_path(between(between(libraries, "libpmix.so", "\n"), "=> ", " (0x"));
    return library.empty() ? "" : dir_name(library) + "/pmix";
}

} // namespace

Install find_install(const std::string &launcher)
{
    Install install;
    install.ompi_info = find_ompi_info(launcher);
    // No component is loaded, so that a broken one cannot hide the answer.
    const std::string about =
        output_of({install.ompi_info, "--parsable", "--level", "9", "--param", "mca", "base", "--path", "pkglibdir"},
                  {{"OMPI_MCA_mca_base_component_disable_dlopen", "1"}});
    install.version = between(output_of({install.ompi_info, "--version"}), "Open MPI v", "\n");
    install.component_folder = between(about, "path:pkglibdir:", "\n");
    install.component_path = trim(between(about, "mca_base_component_path:value:", "\n"), "\"");
    if (install.version.empty()) {
        throw std::runtime_error(install.ompi_info + " does not run, so this Open MPI is broken. Run it to see why");
    }
    if (has_plugin(install.component_folder)) {
        return install;
    }
    const Strings numbers = split(install.version + ".0", ".");
    const std::string plugins = dir_name(dir_name(real_path("/proc/self/exe"))) + "/lib/ompi-doctor";
    install.plugin_folder = plugins + "/openmpi-" + numbers[0] + "." + numbers[1];
    if (!has_plugin(install.plugin_folder)) {
        throw std::runtime_error("no plugin fits Open MPI " + install.version + " (" + install.ompi_info + "); " +
                                 plugins + " has: " + join(Machine().list(plugins)));
    }
    return install;
}

Dictionary plugin_variables(const Install &install)
{
    Dictionary variables;
    // Open MPI stops its scan at the first folder that does not exist, so the plugin's comes first.
    Strings folders = {install.plugin_folder.empty() ? install.component_folder : install.plugin_folder};
    for (const std::string &folder :
         split(install.component_path.empty() ? "SYSTEM_DEFAULT:USER_DEFAULT" : install.component_path, ":")) {
        add_unique(folders, folder);
    }
    variables[path_variable] = join(folders, ":");
    // 5.0's mpirun hands Open MPI's path to PMIx too, unless that has its own; PMIx then complains of each file.
    const std::string pmix_variable = "PMIX_MCA_mca_base_component_path";
    if (!version_below(install.version, "5") && getenv(pmix_variable.c_str()) == nullptr) {
        variables[pmix_variable] = pmix_plugin_folder(install);
    }
    return variables;
}

} // namespace doctor
