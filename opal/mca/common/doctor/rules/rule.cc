#include "rules/rule.h"

#include "rules/hardware.h"
#include "support/ranges.h"

namespace doctor::rules {
namespace {

// Open MPI prefers UCX only on the transports and devices in its own lists.
bool ucx_would_have_won(const Facts &facts, const Candidate &ucx)
{
    const Setting *gate = find_in(facts.settings, [](const Setting &s) { return ends_with(s.name, "_ucx_tls"); });
    if (is_users_own(gate) && gate->value == "any") {
        return !spans_hosts(facts) || hosts_talk_over_tcp(facts);
    }
    return hosts_talk_over_tcp(facts) && ucx_has(ucx, Medium::fabric) &&
           !said_by(&ucx, {"support level is none", "support level is transports only"});
}

// Whether a job that runs on would have done better with this candidate.
bool would_have_served(const Facts &facts, const Candidate &candidate)
{
    if (candidate.framework == "btl") {
        const bool has_no_network = spans_hosts(facts) && route_of(facts).between.medium == Medium::none;
        return pml_is(facts, "ob1") && ((&candidate == shm_btl(facts) && local_ranks_talk_slowly(facts)) ||
                                        (candidate.name == "tcp" && has_no_network));
    }
    if (winner(facts, "pml") == nullptr) {
        return false;
    }
    const IdleFabric idle = find_idle_fabric(facts);
    const Component driver = driver_of(idle.network);
    return (idle.is_missed && candidate.framework == driver.framework && candidate.name == driver.name) ||
           (label(candidate) == "pml ucx" && ucx_would_have_won(facts, candidate));
}

// A site's list is written for all its kinds of host, and may name more than any one of them has.
bool is_missed(const Facts &facts, const Candidate &candidate)
{
    if (!asked_for(facts, candidate) || candidate.framework == "coll" ||
        (candidate.framework == "btl" && !pml_is(facts, "ob1"))) {
        return false;
    }
    const bool stays_on_host = !spans_hosts(facts) && !(&candidate == shm_btl(facts) && !has_local_peers(facts));
    return is_users_own(find_mca(facts, candidate.framework)) &&
           (stays_on_host || hosts_talk_over_tcp(facts) || local_ranks_talk_slowly(facts));
}

} // namespace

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
    if (failure.kind == FailureKind::call_failed && started(&candidate)) {
        return is_one_of(candidate.framework, {"pml", "mtl"}) && transport_failed_in_call(facts);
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
    const bool only_path =
        label(candidate) == "btl tcp" && dropped_out(&candidate) && would_have_served(facts, candidate);
    if (only_path || failure_lies_with(facts, candidate)) {
        return Severity::error;
    }
    if (facts.phase == Phase::survey) {
        // With no job to judge by, a component that the lists allow is one that the site means to offer.
        return is_one_of(candidate.framework, {"pml", "mtl", "btl"}) && !contains(candidate.name, "cuda")
                   ? Severity::warning
                   : Severity::note;
    }
    return is_missed(facts, candidate) || would_have_served(facts, candidate) ? Severity::warning : Severity::note;
}

bool is_users_own(const Setting *setting)
{
    if (setting == nullptr) {
        return false;
    }
    const std::string &file = setting->file;
    return file.empty() || contains(file, "/.openmpi/") || (ends_with(file, "/ucx.conf") && !contains(file, "/etc/"));
}

Severity cost_of_no_effect(const Facts &facts, const Setting &setting, Diagnoses &out)
{
    const bool is_inherited = setting.origin == Origin::environment;
    out.needs.host = out.needs.host || (is_inherited && facts.job.launcher == Launcher::mpirun && !facts.host.examined);
    return facts.phase == Phase::survey || (!is_inherited && is_users_own(&setting)) ? Severity::warning
                                                                                     : Severity::note;
}

void describe_flaw(Diagnosis &diagnosis, const FileCheck &file)
{
    const char *const keys[] = {"", "unreadable", "not-elf", "cut-short", "other-cpu", "no-exec"};
    if (file.flaw != FileFlaw::none) {
        diagnosis.evidence(keys[static_cast<int>(file.flaw)], {{"path", file.path}, {"detail", file.detail}});
    }
}

bool is_open_mpi_symbol(std::string_view symbol)
{
    return starts_with_any(symbol, {"opal_", "ompi_", "orte_", "mca_"});
}

bool is_foreign(const Candidate &candidate)
{
    const std::string &error = candidate.load_error;
    return candidate.fate == Fate::not_loaded && candidate.framework != "program" &&
           (is_open_mpi_symbol(between(error, "undefined symbol: ", "")) ||
            contains_any(error, {"does not appear to be a valid", "MCA interface"}) ||
            starts_with_any(error, {"libopen-pal.", "libopen-rte.", "libmca_common_", "libopen-palmca"}));
}

bool launcher_not_reached(const Facts &facts)
{
    const Job &job = facts.job;
    return (facts.failure.kind == FailureKind::init_failed && facts.failure.step == Step::launcher &&
            facts.failure.framework.empty()) ||
           (job.size == 1 && job.launcher_size > 1 && find_setting(facts, "PMIX_NAMESPACE") != nullptr);
}

bool own_daemon_failed(const Facts &facts)
{
    return failed(facts) && facts.failure.step == Step::launcher && facts.job.launcher == Launcher::none &&
           series_of(facts).alone_starts_daemon &&
           (said_anywhere(facts, {"Unable to start a daemon"}) ||
            contains(facts.failure.error, "Unable to start a daemon"));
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
    const bool may_stand_apart = !series_of(facts).has_own_launcher && starts_with(base_name(program), "prte");
    return !starts_with(program, "/") || may_stand_apart || dir_name(dir_name(program)) == facts.job.prefix;
}

const LogLine *ucx_misses(const Candidate &ucx, std::string_view kind)
{
    return find_in(ucx.log, [&](const LogLine &line) {
        return starts_with(line.text, kind) && contains(line.text, " not available");
    });
}

Strings names_missed(const LogLine &line)
{
    return split(between(before(before(line.text, " is not available"), " are not available"), "'", ""), "', ");
}

PathLack ucx_lacks_path(const Facts &facts)
{
    if (!pml_is(facts, "ucx")) {
        return PathLack::none;
    }
    const Route route = route_of(facts);
    if (has_local_peers(facts) && route.within.medium == Medium::none) {
        return PathLack::within_host;
    }
    return spans_hosts(facts) && route.between.medium == Medium::none ? PathLack::between_hosts : PathLack::none;
}

std::string describe_ranks(const Peer &peer)
{
    return describe_place(peer.ranks, peer.hosts);
}

std::string describe_choice(const Peer &peer)
{
    std::string who = peer.pml == "ob1" ? "Open MPI's built-in messaging" : "a plugin of Open MPI";
    if (peer.pml == "ucx" || peer.mtl == "ofi") {
        who = peer.pml == "ucx" ? "the library UCX" : "the library libfabric";
    }
    std::string names = "pml " + peer.pml;
    if (!peer.mtl.empty()) {
        names += ", mtl " + peer.mtl + (peer.provider.empty() ? "" : ", provider " + peer.provider);
    }
    const Medium between = route_of(peer).between.medium;
    Strings means;
    if (between == Medium::fabric || between == Medium::tcp) {
        means.emplace_back(between == Medium::tcp ? "over TCP" : "over the fast network");
    } else if (between != Medium::unknown) {
        means.emplace_back("with no way to other hosts");
    }
    if (peer.lacks_shm) {
        means.emplace_back("with no shared memory");
    }
    return who + " (" + names + ")" + (means.empty() ? "" : " " + join(means, " and "));
}

Word step_word(Step step)
{
    return Word::phrase("step", std::string("step.") + name_of(step));
}

} // namespace doctor::rules
