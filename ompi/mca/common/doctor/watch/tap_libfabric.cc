// libfabric's log, and the provider that a component opens. libfabric is never linked.
#include "probes/loaded.h"
#include "watch/imports.h"
#include "watch/log.h"
#include "watch/taps.h"

#if DOCTOR_WITH_LIBFABRIC
#include <rdma/fi_ext.h>
#endif

namespace doctor {
namespace {

Journal *journal;
void *real_fabric;
void *real_shared_fabric;

// The head of struct fi_fabric_attr, which libfabric's ABI has kept since 1.0.
struct FabricNames {
    const void *fabric;
    const char *name;
    const char *provider;
};

void record_provider(const FabricNames *attributes)
{
    if (hears_verbose_lines(*journal) && attributes != nullptr && attributes->provider != nullptr) {
        journal->guarded([&] {
            Candidate &candidate = journal->candidate(journal->activity.candidate);
            candidate.provider = attributes->provider;
            candidate.fabric = attributes->name != nullptr ? attributes->name : "";
        });
    }
}

int open_fabric(FabricNames *attributes, void **fabric, void *context)
{
    record_provider(attributes);
    return reinterpret_cast<decltype(&open_fabric)>(real_fabric)(attributes, fabric, context);
}

// From 5.0.10 mtl and btl ofi come here, and the second of them reaches fi_fabric only if it cannot share the first's.
int open_or_share_fabric(FabricNames *attributes, void **fabric)
{
    record_provider(attributes);
    return reinterpret_cast<decltype(&open_or_share_fabric)>(real_shared_fabric)(attributes, fabric);
}

void give_up(const char *why)
{
    add_unique(journal->facts.not_checked, std::string("libfabric's log, since ") + why);
}

#if DOCTOR_WITH_LIBFABRIC

// The core's information lines name the providers. Those of the providers are many, and say little.
int is_enabled(const fi_provider *provider, fi_log_level level, fi_log_subsys subsystem, uint64_t /*flags*/)
{
    const bool from_core =
        level == FI_LOG_INFO && subsystem == FI_LOG_CORE && std::string_view(provider->name) == "core";
    return static_cast<int>(hears_verbose_lines(*journal) && (level == FI_LOG_WARN || from_core));
}

int is_ready(const fi_provider *provider, fi_log_level level, fi_log_subsys subsystem, uint64_t flags,
             uint64_t * /*next*/)
{
    return is_enabled(provider, level, subsystem, flags);
}

void hear(const fi_provider *provider, fi_log_level level, fi_log_subsys /*subsystem*/, const char *function,
          int /*line*/, const char *message)
{
    journal->guarded([&] {
        const std::string registered = between(message, "registering provider: ", " ");
        // Every host without a GPU draws warnings about GPU memory.
        const bool is_routine = contains_any(function, {"hmem", "monitor", "uffd", "cuda", "rocr"});
        if (!registered.empty() && !starts_with(registered, "ofi_") && journal->facts.ofi_providers.size() < 32) {
            add_unique(journal->facts.ofi_providers, registered);
        } else if (level == FI_LOG_WARN && !is_routine && hears_verbose_lines(*journal)) {
            record_line(*journal, "libfabric", Level::warning, std::string(provider->name) + ": " + message);
        }
    });
}

fi_ops_log log_functions = {sizeof(fi_ops_log), is_enabled, is_ready, hear};
fid_logging logger;

bool import_logger()
{
    const auto open = library_function<decltype(fi_open)>("libfabric", "fi_open");
    fid *logging = nullptr;
    // An imported logger replaces libfabric's own, which the user has asked for.
    if (getenv("FI_LOG_LEVEL") != nullptr) {
        give_up("FI_LOG_LEVEL sends it to the terminal");
        return false;
    }
    if (open == nullptr || open(FI_VERSION(1, 13), "logging", nullptr, 0, 0, &logging, nullptr) != 0) {
        give_up("this libfabric does not lend it out");
        return false;
    }
    logger = {};
    logger.fid.fclass = FI_CLASS_LOG;
    logger.ops = &log_functions;
    const bool imported = fi_import_fid(logging, &logger.fid, 0) == 0;
    fi_close(logging);
    return imported;
}

void release_logger()
{
    fi_close(&logger.fid);
}

#else

bool import_logger()
{
    give_up("the doctor was built without libfabric's headers");
    return false;
}

void release_logger() {}

#endif

} // namespace

void tap_libfabric(Journal &given)
{
    journal = &given;
    add_import_tap({"fi_fabric", reinterpret_cast<void *>(open_fabric), &real_fabric, Lifetime::init});
    add_import_tap({"opal_common_ofi_fi_fabric", reinterpret_cast<void *>(open_or_share_fabric), &real_shared_fabric,
                    Lifetime::init});
}

LibfabricTap::LibfabricTap()
{
    journal->guarded([&] { imported_ = loaded_path("libfabric") != nullptr && import_logger(); });
}

LibfabricTap::~LibfabricTap()
{
    if (imported_) {
        release_logger();
    }
}

} // namespace doctor
