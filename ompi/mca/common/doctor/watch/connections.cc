#include "watch/connections.h"

#include "probes/machine.h"
#include "probes/network.h"
#include "watch/imports.h"
#include "watch/log.h"

#include <netinet/in.h>

namespace doctor {
namespace {

constexpr size_t most_connections = 16;
constexpr unsigned table_size = 4096;

Journal *journal;

// The latest connect on a descriptor, in the entry that the descriptor's low bits choose.
struct alignas(8) Dialled {
    std::uint32_t address;
    std::uint16_t port;
    std::uint16_t descriptor_high_bits;
};

std::atomic<Dialled> dialled[table_size];
std::atomic<bool> has_dialled{false};

std::optional<sockaddr_in> destination_of(unsigned descriptor)
{
    const Dialled entry = dialled[descriptor % table_size];
    if (entry.port == 0 || entry.descriptor_high_bits != descriptor / table_size) {
        return std::nullopt;
    }
    return sockaddr_in{AF_INET, entry.port, {entry.address}};
}

int tapped_connect(int descriptor, const sockaddr *address, socklen_t size)
{
    if (descriptor >= 0 && address != nullptr && size >= sizeof(sockaddr_in) && address->sa_family == AF_INET) {
        const auto &far = *reinterpret_cast<const sockaddr_in *>(address);
        const auto number = static_cast<unsigned>(descriptor);
        dialled[number % table_size] =
            Dialled{far.sin_addr.s_addr, far.sin_port, static_cast<std::uint16_t>(number / table_size)};
        has_dialled = true;
    }
    return connect(descriptor, address, size);
}

void record_failure(const sockaddr_in &far, int error) noexcept
{
    const int saved_errno = errno;
    try {
        const std::string text = "connect() to " + endpoint_text(far) + " failed: " + error_text(error);
        if (has_patience(*journal) && record_line(*journal, "The kernel", Level::error, text)) {
            journal->announce_news();
        }
    } catch (const std::exception &) { // The transport must still get its answer.
    }
    errno = saved_errno;
}

// 4.1's btl tcp asks for the reason, and then prints a stale errno in its place.
int tapped_getsockopt(int descriptor, int level, int name, void *value, socklen_t *size)
{
    const int status = getsockopt(descriptor, level, name, value, size);
    if (status == 0 && level == SOL_SOCKET && name == SO_ERROR && *size == sizeof(int)) {
        const int error = *static_cast<int *>(value);
        const auto far = destination_of(static_cast<unsigned>(descriptor));
        if (far && error != 0 && error != EINPROGRESS && error != EAGAIN) {
            record_failure(*far, error);
        }
    }
    return status;
}

} // namespace

void tap_connections(Journal &given)
{
    journal = &given;
    const ImportTap dial = {"connect", reinterpret_cast<void *>(tapped_connect), nullptr, Lifetime::session};
    const ImportTap answer = {"getsockopt", reinterpret_cast<void *>(tapped_getsockopt), nullptr, Lifetime::session};
    patch_imports_of({"mca_btl_tcp.", "libopen-pal."}, {dial, answer});
    patch_imports_of({"libucs.", "libfabric."}, {dial});
}

std::vector<Connection> unanswered_connections()
{
    std::vector<Connection> waiting;
    for (unsigned low_bits = 0; has_dialled && low_bits < table_size && waiting.size() < most_connections; low_bits++) {
        const unsigned descriptor = dialled[low_bits].load().descriptor_high_bits * table_size + low_bits;
        if (const auto far = destination_of(descriptor)) {
            if (auto connection = connection_awaiting_answer(static_cast<int>(descriptor), *far)) {
                waiting.push_back(std::move(*connection));
            }
        }
    }
    return waiting;
}

} // namespace doctor
