// Limits, namespaces and shared memory.
#include "facts/queries.h"
#include "probes/probes.h"

#include <cerrno>
#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

namespace doctor {
namespace {

Limit read_limit(decltype(RLIMIT_AS) resource)
{
    rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(resource, &limit);
    const auto signed_value = [](rlim_t value) { return value == RLIM_INFINITY ? -1 : static_cast<long long>(value); };
    return {signed_value(limit.rlim_cur), signed_value(limit.rlim_max)};
}

std::string namespace_id(const Machine &machine, const char *kind)
{
    return between(machine.link(std::string("/proc/self/ns/") + kind), "[", "]");
}

int uid_outside(const Machine &machine, int uid)
{
    for (const std::string &line : lines_of(machine.read("/proc/self/uid_map").value_or(""))) {
        Strings field = split(line, " ");
        field.resize(3);
        const long long inner = to_number(field[0]).value_or(0);
        if (uid >= inner && uid - inner < to_number(field[2]).value_or(0)) {
            return static_cast<int>(to_number(field[1]).value_or(0) + uid - inner);
        }
    }
    return -1;
}

std::string mapping_at(const Machine &machine, unsigned long long address)
{
    for (const std::string &line : lines_of(machine.read("/proc/self/maps", size_t{4} << 20U).value_or(""))) {
        char *end = nullptr;
        const unsigned long long first = strtoull(line.c_str(), &end, 16);
        if (*end == '-' && first <= address && address < strtoull(end + 1, nullptr, 16)) {
            const Strings field = split(line, " ");
            // An anonymous mapping is known by its permissions.
            return field.size() > 5 ? field[5] : "anonymous " + between(line, " ", " ");
        }
    }
    return "";
}

int read_one_byte(int pid, unsigned long long address)
{
    char byte = 0;
    const iovec here{&byte, 1};
    const iovec there{reinterpret_cast<void *>(address), 1};
    return process_vm_readv(pid, &here, 1, &there, 1, 0) == 1 ? 0 : errno;
}

} // namespace

void probe_process(const Machine &machine, Facts &facts)
{
    Host &host = facts.host;
    utsname system{};
    uname(&system);
    host.name = system.nodename;
    host.kernel = system.release;
    host.machine = system.machine;
    host.identity = {namespace_id(machine, "user"), namespace_id(machine, "pid"),
                     namespace_id(machine, "ipc"),  "",
                     static_cast<int>(geteuid()),   getpid()};
    if (const auto shm = machine.status("/dev/shm")) {
        host.identity.shm_mount = std::to_string(shm->st_dev) + ":" + std::to_string(shm->st_ino);
    }
    if (host.identity.pid_namespace.empty()) {
        add_unique(facts.not_checked, "namespaces, since /proc is hidden");
    }
    host.memlock = read_limit(RLIMIT_MEMLOCK);
    host.descriptors = read_limit(RLIMIT_NOFILE);
    host.address_space = read_limit(RLIMIT_AS);
    host.shm = machine.folder("/dev/shm");
    host.seccomp = prctl(PR_GET_SECCOMP) > 0;
}

bool single_copy_trial_is_safe()
{
    if (prctl(PR_GET_SECCOMP) <= 0) {
        return true;
    }
    // A seccomp filter may kill instead of refusing, so a copy of this process goes first.
    // With no exit signal, the application's SIGCHLD handler and wait() never see it.
    const long child = syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (child == 0) {
        // Unlike RLIMIT_CORE, this also keeps a crash collector such as systemd-coredump from being started.
        prctl(PR_SET_DUMPABLE, 0);
        signal(SIGSYS, SIG_DFL);
        read_one_byte(static_cast<int>(syscall(SYS_getpid)), reinterpret_cast<unsigned long long>(&child));
        _exit(0);
    }
    int status = -1;
    while (child > 0 && waitpid(static_cast<pid_t>(child), &status, __WCLONE) < 0 && errno == EINTR) {
    }
    return status == 0;
}

void probe_single_copy(const Peer &peer, Facts &facts)
{
    const Identity &own = facts.host.identity;
    if (peer.trial_address == 0 || own.pid_namespace.empty() || own.pid_namespace != peer.identity.pid_namespace) {
        return;
    }
    const int error = read_one_byte(peer.identity.pid, peer.trial_address);
    // Any other error means that the peer is gone already.
    if (error == EPERM || error == ENOSYS || error == EACCES) {
        facts.host.single_copy_error = error_text(error);
    }
}

void probe_host(const Machine &machine, Facts &facts)
{
    Host &host = facts.host;
    const char *user = getenv("USER");
    host.user = user != nullptr ? user : "";
    host.outer_uid = uid_outside(machine, host.identity.uid);
    host.ptrace_scope = static_cast<int>(machine.number("/proc/sys/kernel/yama/ptrace_scope", -1));
    const std::string status = machine.read("/proc/self/status").value_or("");
    if (const auto kib = to_number(trim(between(status, "\nVmPeak:", "kB")))) {
        host.address_space_used = *kib * 1024;
    }
    host.shm = machine.folder("/dev/shm");
    const std::string backing = variable_value(facts, "btl_" + shm_btl_name(facts) + "_backing_directory");
    if (!backing.empty() && backing != host.shm.path) {
        host.shm_backing = machine.folder(backing);
    }
    host.device_nodes.clear();
    for (const std::string &name : machine.list("/dev", 4096)) {
        if (starts_with_any(name, {"hfi1", "cxi", "ipath", "nvidiactl", "kfd", "knem", "xpmem"})) {
            host.device_nodes.push_back(name);
        }
    }
    for (Interface &interface : host.interfaces) {
        interface.bridge = machine.is_folder("/sys/class/net/" + interface.name + "/bridge");
    }
    if (facts.failure.kind == FailureKind::crash) {
        facts.failure.mapping = mapping_at(machine, facts.failure.address);
    }
    host.examined = machine.is_folder("/sys/class");
    if (!host.examined) {
        add_unique(facts.not_checked, "devices, since /sys is hidden");
    }
}

} // namespace doctor
