#include "rules/rule.h"

#include "report/text.h"

namespace doctor::rules {
namespace {

// Whether a job that runs on would have used this candidate, had it started.
bool would_have_served(const Facts &facts, const Candidate &candidate)
{
    if (candidate.framework == "btl") {
        return pml_is(facts, "ob1") && ((&candidate == shm_btl(facts) && has_local_peers(facts)) ||
                                        (candidate.name == "tcp" && spans_hosts(facts) && !uses_rdma(facts)));
    }
    if (uses_rdma(facts) || winner(facts, "pml") == nullptr) {
        return false;
    }
    const bool has_fabric = spans_hosts(facts) && !active_rdma_ports(facts).empty();
    if (label(candidate) == "pml ucx") {
        const bool gate_opened = variable_value(facts, "opal_common_ucx_tls") == "any" ||
                                 setting_value(facts, "OMPI_MCA_pml_ucx_tls") == "any";
        return has_fabric || gate_opened || any_in(ucx_transports(candidate), is_rdma_transport);
    }
    return candidate.framework == "mtl" && has_fabric && starts_with(candidate.name, "psm") &&
           any_in(facts.host.rdma, [](const RdmaDevice &device) { return starts_with(device.name, "hfi"); });
}

} // namespace

bool failed(const Facts &facts)
{
    return facts.failure.kind != FailureKind::none;
}

bool has_transport_error(const Failure &failure)
{
    return starts_with_any(failure.error, {"MPI_ERR_OTHER", "MPI_ERR_INTERN", "MPI_ERR_UNKNOWN", "MPI_ERR_NO_MEM"});
}

bool peer_unreachable(const Facts &facts)
{
    return (facts.failure.kind == FailureKind::init_failed && facts.failure.step == Step::add_procs) ||
           said_anywhere(facts, {"unreachable proc", "ucp_ep_create(proc="});
}

bool list_rejected(const Facts &facts, std::string_view framework)
{
    return facts.failure.kind == FailureKind::init_failed && facts.failure.step == Step::load &&
           facts.failure.framework == framework;
}

bool no_pml_left(const Facts &facts)
{
    return facts.failure.kind == FailureKind::init_failed && facts.failure.step == Step::select &&
           facts.failure.framework == "pml";
}

bool dropped_out(const Candidate *candidate)
{
    return candidate != nullptr && (candidate->fate == Fate::not_loaded || candidate->fate == Fate::open_failed ||
                                    candidate->fate == Fate::declined);
}

bool asked_for(const Facts &facts, const Candidate &candidate)
{
    const NameList list = component_list(facts, candidate.framework);
    return !list.excludes && has(list.names, candidate.name);
}

bool failure_lies_with(const Facts &facts, const Candidate &candidate)
{
    const Failure &failure = facts.failure;
    if (!failed(facts)) {
        return false;
    }
    if (candidate.fate == Fate::add_procs_failed ||
        (failure.framework == candidate.framework && failure.component == candidate.name)) {
        return true;
    }
    if (candidate.framework == "program") {
        return true;
    }
    if (failure.kind == FailureKind::call_failed && started(&candidate) && !starts_with(failure.what, "MPI_Win")) {
        return is_one_of(candidate.framework, {"pml", "mtl"}) && has_transport_error(failure);
    }
    if (!dropped_out(&candidate)) {
        return false;
    }
    if (no_pml_left(facts)) {
        // With a choice of mtls, one whose hardware is absent was never going to serve.
        const bool only_mtl =
            candidate.framework == "mtl" && (asked_for(facts, candidate) || component_list(facts, "mtl").excludes ||
                                             component_list(facts, "mtl").names.empty());
        const Candidate *ob1 = find_candidate(facts, "pml", "ob1");
        return candidate.framework == "pml" || only_mtl ||
               (candidate.framework == "btl" && dropped_out(ob1) && asked_for(facts, candidate));
    }
    if (list_rejected(facts, candidate.framework)) {
        return candidate.fate == Fate::not_loaded && asked_for(facts, candidate);
    }
    return candidate.framework == "btl" && peer_unreachable(facts) &&
           (would_have_served(facts, candidate) || asked_for(facts, candidate) || candidate.name == "self");
}

Severity cost_of_losing(const Facts &facts, const Candidate &candidate)
{
    const bool only_path = label(candidate) == "btl tcp" && dropped_out(&candidate) &&
                           would_have_served(facts, candidate) && !started(find_candidate(facts, "btl", "ofi"));
    if (only_path || failure_lies_with(facts, candidate)) {
        return Severity::error;
    }
    if (facts.phase == Phase::survey) {
        // With no job to judge by, a component that the lists allow is one that the site means to offer.
        return is_one_of(candidate.framework, {"pml", "mtl", "btl"}) && !contains(candidate.name, "cuda")
                   ? Severity::warning
                   : Severity::note;
    }
    const bool wanted = asked_for(facts, candidate) && candidate.framework != "coll" &&
                        (candidate.framework != "btl" || pml_is(facts, "ob1"));
    return wanted || would_have_served(facts, candidate) ? Severity::warning : Severity::note;
}

void describe_flaw(Diagnosis &diagnosis, const FileCheck &file)
{
    const char *const keys[] = {"", "unreadable", "not-elf", "cut-short", "other-cpu"};
    if (file.flaw != FileFlaw::none) {
        diagnosis.evidence(keys[static_cast<int>(file.flaw)], {{"path", file.path}, {"detail", file.detail}});
    }
}

bool is_open_mpi_symbol(std::string_view symbol)
{
    return starts_with_any(symbol, {"opal_", "ompi_", "orte_", "mca_"});
}

bool launcher_not_reached(const Facts &facts)
{
    const Job &job = facts.job;
    return (facts.failure.kind == FailureKind::init_failed && facts.failure.step == Step::launcher &&
            facts.failure.framework.empty()) ||
           (job.size == 1 && job.launcher_size > 1 && find_setting(facts, "PMIX_NAMESPACE") != nullptr);
}

std::string launcher_program(const Facts &facts)
{
    const std::string *program = find_in(facts.job.ancestors, [](const std::string &path) {
        return is_mpirun(path) || starts_with_any(base_name(path), {"orte", "prte", "hydra", "slurmstepd"});
    });
    return program != nullptr ? *program : "";
}

bool launcher_is_of_this_install(const Facts &facts)
{
    const std::string program = launcher_program(facts);
    return !starts_with(program, "/") || dir_name(dir_name(program)) == facts.job.prefix;
}

const LogLine *ucx_misses(const Candidate &ucx, std::string_view kind)
{
    return find_in(ucx.log, [&](const LogLine &line) {
        return starts_with(line.text, kind) && contains(line.text, " not available");
    });
}

PathLack ucx_lacks_path(const Facts &facts)
{
    const Candidate *ucx = winner(facts, "pml");
    if (ucx == nullptr || ucx->name != "ucx" || ucx->resources.empty()) {
        return PathLack::none;
    }
    const Strings transports = ucx_transports(*ucx);
    const bool has_rdma = any_in(transports, is_rdma_transport);
    if (has_local_peers(facts) && !has_rdma && !has(transports, "tcp") && !any_in(transports, is_shm_transport)) {
        return PathLack::within_host;
    }
    const bool has_tcp =
        any_in(ucx->resources, [](const std::string &r) { return starts_with(r, "tcp/") && r != "tcp/lo"; });
    return spans_hosts(facts) && !has_rdma && !has_tcp ? PathLack::between_hosts : PathLack::none;
}

std::string describe_ranks(const Peer &peer)
{
    return describe_place(peer.ranks, peer.hosts);
}

std::string step_words(Step step)
{
    return std::string(common_phrase(std::string("step.") + name_of(step)));
}

} // namespace doctor::rules
