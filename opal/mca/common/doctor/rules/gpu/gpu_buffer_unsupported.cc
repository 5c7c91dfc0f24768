// A layer without GPU support takes a device pointer for host memory, and crashes when it copies from it.
// To the CPU, device memory is a reserved range without permissions, or a mapping of the driver's file.
#include "rules/hardware.h"

#include <csignal>

namespace doctor::rules {

// "cuda" or "rocm", as UCX spells them; empty without a GPU runtime.
static std::string gpu_kind(const Facts &facts)
{
    if (find_library(facts, "libamdhip64") != nullptr || starts_with(facts.failure.mapping, "/dev/kfd")) {
        return "rocm";
    }
    const bool cuda = find_library(facts, "libcuda") != nullptr || find_library(facts, "libcudart") != nullptr;
    return cuda || starts_with(facts.failure.mapping, "/dev/nvidia") ? "cuda" : "";
}

static bool blame_ucx(const Facts &facts, const std::string &kind, Diagnosis &d)
{
    if (!pml_is(facts, "ucx") || !ucx_list_is_whole(*winner(facts, "pml")) ||
        !crashed_through(facts, {"libucp", "libuct"}) || has(ucx_transports(*winner(facts, "pml")), kind + "_copy")) {
        return false;
    }
    const Setting *transports = find_setting(facts, "UCX_TLS");
    d.evidence("transports", {{"transports", join(ucx_transports(*winner(facts, "pml")))}, {"kind", kind}});
    if (transports != nullptr && find_library(facts, "libuct_" + kind) != nullptr) {
        NameList list = NameList::parse(transports->value).with(kind);
        list = list.excludes ? list.with(kind + "_copy") : list;
        fix_by_changing(d.headline("ucx-tls").cite(transports), *transports, list.names.empty() ? "all" : list.text());
    } else {
        d.headline("ucx").cite(find_library(facts, "libucp")).fix("build-ucx", {{"kind", kind}}).admin();
    }
    return true;
}

static bool blame_open_mpi(const Facts &facts, const std::string &kind, Diagnosis &d)
{
    const std::string built = variable_value(facts, "opal_built_with_" + kind + "_support");
    if (kind == "rocm" && !series_of(facts).has_accelerators) {
        d.evidence("rocm-by-ucx").fix("rocm-by-ucx");
    } else if (!built.empty() && !is_switched_on(built)) {
        d.evidence("not-built", {{"kind", kind}}).fix("build-open-mpi", {{"kind", kind}}).admin();
    } else {
        return false;
    }
    return true;
}

// Open MPI has the support, and a setting has taken it away.
static bool blame_setting(const Facts &facts, const std::string &kind, Diagnosis &d)
{
    const Setting *setting = find_in(facts.settings, [&](const Setting &s) {
        const std::string name = short_name(s.name);
        const bool is_switch = is_one_of(name, {"opal_cuda_support", "mpi_cuda_support"}) ||
                               (name == "PSM2_CUDA" && winner_name(facts, "mtl") == "psm2");
        return (kind == "cuda" && is_switch && !is_switched_on(s.value)) ||
               (name == "accelerator" && series_of(facts).has_accelerators && !NameList::parse(s.value).allows(kind));
    });
    if (setting != nullptr) {
        const bool is_list = short_name(setting->name) == "accelerator";
        fix_by_changing(d.headline("setting").cite(setting), *setting, is_list ? kind : "1");
        return true;
    }
    // On 4.1, shared memory for device buffers is a btl of its own.
    const NameList btls = component_list(facts, "btl");
    if (kind != "cuda" || !crashed_through(facts, {"mca_btl_vader"}) || btls.allows("smcuda")) {
        return false;
    }
    fix_by_changing(d.headline("btl").cite(find_mca(facts, "btl")), *find_mca(facts, "btl"),
                    btls.with("smcuda").text());
    return true;
}

void gpu_buffer_unsupported(const Facts &facts, Diagnoses &out)
{
    const Failure &failure = facts.failure;
    if (failure.kind != FailureKind::crash || failure.step != Step::run || failure.signal != SIGSEGV ||
        !starts_with_any(failure.mapping, {"anonymous ---", "/dev/nvidia", "/dev/kfd", "/dev/dri/"}) ||
        !crashed_through(facts, {"libmpi.", "libopen_mpi.", "libopen-pal", "mca_", "libucp"})) {
        return;
    }
    const std::string kind = gpu_kind(facts);
    if (kind.empty() || failure.past_end) {
        return;
    }
    // Many programs load a GPU runtime on hosts that have no GPU, where a guard page looks just the same.
    const bool has_gpu =
        starts_with(failure.mapping, "/dev/") || any_in(facts.host.device_nodes, [&](const std::string &node) {
            return base_name(node) == (kind == "cuda" ? "nvidiactl" : "kfd");
        });
    Diagnosis &d = out.add(has_gpu ? Severity::error : Severity::note, "gpu").at_depth(Depth::root);
    d.with({{"runtime", kind == "cuda" ? "CUDA" : "ROCm"}});
    if (starts_with(failure.mapping, "/")) {
        d.evidence("mapped", {{"file", failure.mapping}});
    } else {
        d.evidence("reserved");
    }
    if (blame_ucx(facts, kind, d) || blame_open_mpi(facts, kind, d) || blame_setting(facts, kind, d)) {
        d.fix("stage");
    } else {
        out.all.pop_back();
    }
}

} // namespace doctor::rules
