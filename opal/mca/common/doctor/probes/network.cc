// Addresses and connections. Nothing here sends a packet.
#include "probes/probes.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace doctor {
namespace {

constexpr size_t most_interfaces = 32;
constexpr size_t most_connections = 16;

std::string address_text(const sockaddr_in &address)
{
    char text[INET_ADDRSTRLEN] = "";
    inet_ntop(AF_INET, &address.sin_addr, text, sizeof text);
    return text;
}

const sockaddr_in &as_ipv4(const sockaddr &address)
{
    return reinterpret_cast<const sockaddr_in &>(address);
}

bool waits_for_answer(int descriptor)
{
    tcp_info info{};
    socklen_t size = sizeof info;
    int no_delay = 0;
    socklen_t flag_size = sizeof no_delay;
    return getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &size) == 0 && info.tcpi_state == TCP_SYN_SENT &&
           getsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &no_delay, &flag_size) == 0 && no_delay != 0;
}

std::vector<Connection> connections_where(const Machine &machine,
                                          bool (*chosen)(int descriptor, const sockaddr_in &far))
{
    std::vector<Connection> connections;
    for (const std::string &name : machine.list("/proc/self/fd", 65536)) {
        const int descriptor = static_cast<int>(to_number(name).value_or(-1));
        sockaddr_in near{};
        sockaddr_in far{};
        socklen_t near_size = sizeof near;
        socklen_t far_size = sizeof far;
        // Unlike getpeername, SO_PEERNAME answers before the handshake is over.
        if (connections.size() < most_connections &&
            getsockopt(descriptor, SOL_SOCKET, SO_PEERNAME, &far, &far_size) == 0 && far.sin_family == AF_INET &&
            chosen(descriptor, far) && getsockname(descriptor, reinterpret_cast<sockaddr *>(&near), &near_size) == 0) {
            connections.push_back({address_text(far), ntohs(far.sin_port),
                                   address_text(near) + ":" + std::to_string(ntohs(near.sin_port))});
        }
    }
    return connections;
}

} // namespace

// By ioctl, since getifaddrs allocates and cannot run after a crash.
void probe_interfaces(Facts &facts)
{
    const int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        return;
    }
    ifreq requests[most_interfaces] = {};
    int prefixes[most_interfaces] = {};
    ifconf all{sizeof requests, {reinterpret_cast<char *>(requests)}};
    const size_t count =
        ioctl(descriptor, SIOCGIFCONF, &all) == 0 ? static_cast<size_t>(all.ifc_len) / sizeof(ifreq) : 0;
    for (size_t i = 0; i < count; i++) {
        ifreq mask = requests[i];
        ifreq flags = requests[i];
        const bool up = ioctl(descriptor, SIOCGIFFLAGS, &flags) == 0 && (flags.ifr_flags & IFF_UP) != 0;
        prefixes[i] = up && ioctl(descriptor, SIOCGIFNETMASK, &mask) == 0
                          ? __builtin_popcount(as_ipv4(mask.ifr_netmask).sin_addr.s_addr)
                          : -1;
    }
    close(descriptor);

    facts.host.interfaces.clear();
    for (size_t i = 0; i < count; i++) {
        if (prefixes[i] >= 0) {
            facts.host.interfaces.push_back(
                {requests[i].ifr_name, address_text(as_ipv4(requests[i].ifr_addr)), prefixes[i]});
        }
    }
}

std::vector<Connection> unanswered_connections(const Machine &machine)
{
    return connections_where(machine,
                             [](int descriptor, const sockaddr_in & /*far*/) { return waits_for_answer(descriptor); });
}

std::vector<Connection> display_connections(const Machine &machine)
{
    return connections_where(machine, [](int /*descriptor*/, const sockaddr_in &far) {
        return ntohl(far.sin_addr.s_addr) == INADDR_LOOPBACK && ntohs(far.sin_port) / 10 == 600;
    });
}

} // namespace doctor
