// Addresses and connections. Nothing here sends a packet.
#include "probes/network.h"

#include "probes/probes.h"

#include <arpa/inet.h>
#include <net/if.h>
#include <net/if_arp.h>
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

struct Socket {
    sockaddr_in near;
    sockaddr_in far;
    tcp_info info;

    Connection connection() const { return {address_text(far), ntohs(far.sin_port), endpoint_text(near)}; }
};

std::optional<Socket> tcp_socket(int descriptor)
{
    Socket socket{};
    socklen_t near_size = sizeof socket.near;
    socklen_t far_size = sizeof socket.far;
    socklen_t info_size = sizeof socket.info;
    // Unlike getpeername, SO_PEERNAME answers before the handshake is over.
    const bool is_tcp = getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &socket.info, &info_size) == 0 &&
                        getsockopt(descriptor, SOL_SOCKET, SO_PEERNAME, &socket.far, &far_size) == 0 &&
                        socket.far.sin_family == AF_INET &&
                        getsockname(descriptor, reinterpret_cast<sockaddr *>(&socket.near), &near_size) == 0;
    return is_tcp ? std::optional(socket) : std::nullopt;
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

void probe_network_cards(const Machine &machine, Facts &facts)
{
    Host &host = facts.host;
    host.network_cards.clear();
    // In a network namespace /sys may still be the outer one's, so the names come from /proc.
    for (const std::string &line : split(machine.read("/proc/net/dev").value_or(""), "\n")) {
        const std::string name(trim(before(line, ":")));
        const long long type = contains(line, ":") ? machine.number("/sys/class/net/" + name + "/type", 0) : 0;
        if ((type == ARPHRD_ETHER || type == ARPHRD_INFINIBAND) && host.network_cards.size() < most_interfaces) {
            host.network_cards.push_back(name);
        }
    }
    // The fourth column is the scope.
    host.has_global_ipv6 = any_in(split(machine.read("/proc/net/if_inet6").value_or(""), "\n"), [](const auto &line) {
        const Strings columns = split(line, " ");
        return columns.size() > 3 && columns[3] == "00";
    });
    // Not by the resolver, which waits long on a host that has lost its network.
    for (const std::string &line : split(machine.read("/etc/hosts", size_t{4} << 20U).value_or(""), "\n")) {
        const Strings words = split(before(line, "#"), " \t\r");
        if (has(words, host.name) && contains(words[0], ".") && !starts_with(words[0], "127.")) {
            host.listed_address = words[0];
        }
    }
}

std::string endpoint_text(const sockaddr_in &endpoint)
{
    return address_text(endpoint) + ":" + std::to_string(ntohs(endpoint.sin_port));
}

std::optional<Connection> connection_awaiting_answer(int descriptor, const sockaddr_in &far)
{
    const auto socket = tcp_socket(descriptor);
    const bool waits = socket && socket->info.tcpi_state == TCP_SYN_SENT && socket->far.sin_port == far.sin_port &&
                       socket->far.sin_addr.s_addr == far.sin_addr.s_addr;
    return waits ? std::optional(socket->connection()) : std::nullopt;
}

std::vector<Connection> display_connections(const Machine &machine, double seconds)
{
    // The kernel counts in ticks.
    const double milliseconds = seconds * 1e3 + 10;
    std::vector<Connection> connections;
    for (const std::string &name : machine.list("/proc/self/fd", 65536)) {
        const auto socket = tcp_socket(static_cast<int>(to_number(name).value_or(-1)));
        // Both clocks start when the connection is made.
        if (socket && ntohl(socket->far.sin_addr.s_addr) == INADDR_LOOPBACK &&
            ntohs(socket->far.sin_port) / 10 == 600 &&
            std::max(socket->info.tcpi_last_data_sent, socket->info.tcpi_last_data_recv) <= milliseconds &&
            connections.size() < most_connections) {
            connections.push_back(socket->connection());
        }
    }
    return connections;
}

} // namespace doctor
