#include "journal/registry.h"

#include "bridge/open_mpi.h"
#include "probes/settings.h"

namespace doctor {
namespace {

// Rules need these even when nobody set them. Their components may be unloaded by the time that rules run.
const char *const noted_variables[] = {"opal_common_ucx_tls",
                                       "opal_common_ucx_devices",
                                       "opal_common_ofi_provider_include",
                                       "opal_common_ofi_provider_exclude",
                                       "mtl_ofi_provider_include",
                                       "mtl_ofi_provider_exclude",
                                       "btl_vader_single_copy_mechanism",
                                       "btl_vader_backing_directory",
                                       "btl_sm_backing_directory",
                                       "btl_ofi_mode",
                                       "btl_tcp_if_exclude",
                                       "btl_tcp_port_min_v4",
                                       "btl_tcp_port_min_v6",
                                       "opal_built_with_cuda_support",
                                       "opal_built_with_rocm_support"};

} // namespace

std::optional<std::string> registered_value(const char *name)
{
    char value[4096];
    return doctor_variable_value(name, value, sizeof value) ? std::optional<std::string>(value) : std::nullopt;
}

void note_registered_variables(Journal &journal)
{
    journal.registered_names.reserve(1024);
    for (const int count = doctor_variable_count(); journal.next_variable < count; journal.next_variable++) {
        if (const char *name = doctor_variable_name(journal.next_variable)) {
            journal.registered_names.emplace_back(name);
        }
    }
    for (const char *name : noted_variables) {
        if (const auto value = journal.facts.variables.count(name) == 0 ? registered_value(name) : std::nullopt) {
            journal.facts.variables[name] = *value;
        }
    }
}

void match_settings(Journal &journal)
{
    note_registered_variables(journal);
    match_registry(journal.registered_names, journal.facts);
}

} // namespace doctor
