#include "install.h"

#include "probes/machine.h"
#include "process.h"

#include <climits>
#include <stdexcept>

namespace doctor {
namespace {

const char *const path_variable = "OMPI_MCA_mca_base_component_path";
const char *const pmix_variable = "PMIX_MCA_mca_base_component_path";
// As config/doctor_openmpi.m4 names them: "4.1" or "5.0-debug" follows.
const std::string plugin_folders = "/lib/ompi-doctor/openmpi-";

std::string real_path(const std::string &path)
{
    char resolved[PATH_MAX];
    return realpath(path.c_str(), resolved) != nullptr ? resolved : "";
}

std::string variable(const char *name)
{
    const char *value = getenv(name);
    return value != nullptr ? value : "";
}

bool has_plugin(const std::string &folder)
{
    return Machine().status(folder + "/mca_pml_doctor.so").has_value();
}

// The one beside the launcher, since another may come first on PATH.
std::string find_ompi_info(const std::string &launcher)
{
    // prterun may belong to a PRRTE that is installed apart from Open MPI.
    const bool is_open_mpis = is_mpirun(launcher) && !starts_with(base_name(launcher), "prte");
    const std::string mpirun = find_program(is_open_mpis ? launcher : "mpirun");
    if (!mpirun.empty()) {
        if (contains_any(base_name(real_path(mpirun)), {"hydra", "mpich"}) ||
            contains_any(output_of({mpirun, "--version"}), {"HYDRA", "Intel", "MPICH"})) {
            throw std::runtime_error(mpirun +
                                     " belongs to MPICH or a relative of it, and the doctor works only with Open MPI");
        }
        for (const std::string &place : {mpirun, real_path(mpirun)}) {
            if (std::string beside = find_program(dir_name(place) + "/ompi_info"); !beside.empty()) {
                return beside;
            }
        }
    }
    std::string ompi_info = find_program("ompi_info");
    if (ompi_info.empty()) {
        throw std::runtime_error("there is no Open MPI on PATH (no ompi_info). Load its module first");
    }
    return ompi_info;
}

std::string describe_layout(const std::string &layout)
{
    return ends_with(layout, "-debug") ? before(layout, "-") + " with --enable-debug" : layout;
}

std::string fitting_plugin_folder(const Install &install, bool is_debug_build)
{
    const Strings numbers = split(install.version + ".0", ".");
    const std::string series = numbers[0] + "." + numbers[1];
    const std::string theirs = "Open MPI " + install.version + " (" + install.ompi_info + ")";
    if (!is_one_of(series, {"4.1", "5.0"})) {
        throw std::runtime_error("no plugin fits " + theirs + ": the doctor supports the series 4.1 and 5.0");
    }
    const std::string stem = dir_name(dir_name(real_path("/proc/self/exe"))) + plugin_folders;
    std::string folder = stem + series + (is_debug_build ? "-debug" : "");
    if (!has_plugin(folder)) {
        Strings layouts;
        for (const std::string &name : Machine().list(dir_name(stem))) {
            if (has_plugin(dir_name(stem) + "/" + name)) {
                layouts.push_back(describe_layout(between(name, base_name(stem), "/")));
            }
        }
        throw std::runtime_error(
            "no plugin fits " + theirs + (is_debug_build ? ", a debug build, whose layout differs" : "") + ". " +
            dir_name(stem) + (layouts.empty() ? " has none" : " has them for Open MPI " + join(layouts, " and ")) +
            ". Build the doctor against this Open MPI, with --with-openmpi-install or --with-openmpi-source");
    }
    if (contains(folder, ":")) {
        throw std::runtime_error("Open MPI cannot search " + folder + ", since it splits paths at \":\". Move the " +
                                 "doctor to a folder without one");
    }
    return folder;
}

// Empty if this Open MPI does not link a PMIx library.
std::string pmix_plugin_folder(const Install &install)
{
    const std::string libraries = output_of({install.ompi_info}, {{"LD_TRACE_LOADED_OBJECTS", "1"}});
    const std::string library = real_path(between(between(libraries, "libpmix.so", "\n"), "=> ", " (0x"));
    return library.empty() ? "" : dir_name(library) + "/pmix";
}

// Whether the variable holds what `env` would have put there, for this Open MPI or another.
bool pmix_path_is_ours()
{
    const std::string value = variable(pmix_variable);
    return base_name(value) == "pmix" && !contains(value, ":") &&
           Machine().status(dir_name(value) + "/libpmix.so.2").has_value();
}

} // namespace

Install find_install(const std::string &launcher)
{
    Install install;
    install.ompi_info = find_ompi_info(launcher);
    // No component is loaded, so that a broken one cannot hide the answer.
    const std::string about = output_of(
        {install.ompi_info, "--parsable", "--level", "9", "--param", "mca", "base", "--path", "pkglibdir", "--config"},
        {{"OMPI_MCA_mca_base_component_disable_dlopen", "1"}});
    install.version = between(output_of({install.ompi_info, "--version"}), "Open MPI v", "\n");
    install.component_folder = between(about, "path:pkglibdir:", "\n");
    if (!contains(about, "mca_base_component_path:source:default")) {
        install.component_path = trim(between(about, "mca_base_component_path:value:", "\n"), "\"");
    }
    if (install.version.empty()) {
        throw std::runtime_error(install.ompi_info + " does not run, so this Open MPI is broken. Run it to see why");
    }
    if (contains(about, "option:dlopen:no")) {
        throw std::runtime_error("Open MPI " + install.version + " (" + install.ompi_info +
                                 ") was built with --disable-dlopen, and loads no plugin");
    }
    if (!has_plugin(install.component_folder)) {
        install.plugin_folder = fitting_plugin_folder(install, contains(about, "option:debug:yes"));
    }
    return install;
}

Dictionary plugin_variables(const Install &install)
{
    // By name, the defaults stay right when the shell moves on to another Open MPI.
    Strings searched;
    for (const std::string &folder :
         split(install.component_path.empty() ? "SYSTEM_DEFAULT:USER_DEFAULT" : install.component_path, ":")) {
        if (!contains(folder, plugin_folders)) {
            searched.push_back(folder);
        }
    }
    // Open MPI stops its scan at the first folder that does not exist, so the plugin's comes first.
    if (!install.plugin_folder.empty()) {
        searched.insert(searched.begin(), install.plugin_folder);
    } else if (!has(searched, "SYSTEM_DEFAULT") && !has(searched, install.component_folder)) {
        searched.insert(searched.begin(), "SYSTEM_DEFAULT");
    }
    Dictionary variables = {{path_variable, join(searched, ":")}};

    // 5.0's mpirun hands Open MPI's path to PMIx too, unless that has its own; PMIx then complains of each file.
    if (!version_below(install.version, "5") && (getenv(pmix_variable) == nullptr || pmix_path_is_ours())) {
        if (const std::string folder = pmix_plugin_folder(install); !folder.empty()) {
            variables[pmix_variable] = folder;
        }
    }
    return variables;
}

Strings stale_variables(const Install &install)
{
    const bool was_set_for_5 = contains(variable(path_variable), plugin_folders + "5") && pmix_path_is_ours();
    return was_set_for_5 && version_below(install.version, "5") ? Strings{pmix_variable} : Strings{};
}

} // namespace doctor
