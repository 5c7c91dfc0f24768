#include "summary/anonymizer.h"

#include <arpa/inet.h>

namespace doctor {
namespace {

constexpr size_t longest_name = 253;
constexpr const char *digits = "0123456789";

bool in_word(std::string_view text, size_t at)
{
    return at < text.size() && isalnum(static_cast<unsigned char>(text[at])) != 0;
}

size_t span(std::string_view text, const char *characters)
{
    return std::min(text.find_first_not_of(characters), text.size());
}

// "a", "b"... "z", "aa"
std::string letters(size_t number)
{
    return (number < 26 ? "" : letters(number / 26 - 1)) + static_cast<char>('a' + number % 26);
}

// Of "07" or "[01-16,20]" at the start of the text. A list that was cut short has no closing bracket.
size_t number_length(std::string_view text)
{
    if (!starts_with(text, "[")) {
        return span(text, digits);
    }
    const size_t end = 1 + span(text.substr(1), "0123456789,-");
    return end == 1 ? 0 : end + (starts_with(text.substr(end), "]") ? 1 : 0);
}

} // namespace

void Anonymizer::learn_host(const std::string &name)
{
    const std::string host = before(name, contains(name, ",...") ? ",..." : ".");
    if (host.empty() || host == "localhost" || contains(name, " ") || span(name, "0123456789.") == name.size()) {
        return;
    }
    if (const std::string domain = between(name, ".", ""); !domain.empty() && domain[0] != '.') {
        words_.emplace(domain, "example");
    }
    const size_t last_digit = host.find_last_of(digits);
    const size_t start =
        std::min(host.find('['), last_digit == std::string::npos ? 0 : host.find_last_not_of(digits, last_digit) + 1);
    const size_t end = start + number_length(std::string_view(host).substr(start));
    std::string &stand_in = start == 0 ? words_[host] : numbered_[host.substr(0, start)][host.substr(end)];
    if (stand_in.empty()) {
        stand_in = "host-" + letters(hosts_++);
    }
}

void Anonymizer::learn_user(const std::string &name)
{
    // "root" names no one, and messages speak of it.
    if (!name.empty() && name != "root" && words_.count(name) == 0) {
        words_[name] = "user-" + letters(users_++);
    }
}

void Anonymizer::learn(const Facts &facts)
{
    learn_host(facts.host.name);
    learn_user(facts.host.user);
    for (const auto *peers : {&facts.peers, &facts.groups}) {
        for (const Peer &peer : *peers) {
            for (const std::string &host : peer.hosts) {
                learn_host(host);
            }
        }
    }
    for (const Link &link : facts.links) {
        learn_host(link.from);
        learn_host(link.to);
    }
    // 5.0 names a job after the host of its mpirun: "prterun-login1-4242@1".
    const Setting *job = find_in(facts.settings, [](const Setting &one) { return one.name == "PMIX_NAMESPACE"; });
    for (const std::string &name : {facts.job.id, job != nullptr ? job->value : ""}) {
        if (contains(name, "@")) {
            learn_host(between(name.substr(0, name.rfind('-')), "-", ""));
        }
    }
}

Anonymizer::Match Anonymizer::match_name(std::string_view text) const
{
    const size_t word = std::min(text.find_first_of(" /:=,\"'"), text.size());
    for (size_t length = std::min(word, longest_name); length > 0; length--) {
        const std::string start(text.substr(0, length));
        const size_t number = number_length(text.substr(length));
        const auto family = numbered_.find(start);
        if (family != numbered_.end() && number > 0) {
            // In reverse, so that "-ib" is tried before "".
            for (auto tail = family->second.rbegin(); tail != family->second.rend(); ++tail) {
                const size_t end = length + number + tail->first.size();
                if (starts_with(text.substr(length + number), tail->first) && !in_word(text, end)) {
                    return {end, tail->second + std::string(text.substr(length, number))};
                }
            }
        }
        if (const auto known = words_.find(start); known != words_.end() && !in_word(text, length)) {
            return {length, known->second};
        }
    }
    return {};
}

// An IPv4 address keeps its last byte, and neighbours stay neighbours, since many faults are about subnets.
Anonymizer::Match Anonymizer::match_address(std::string_view text)
{
    text = text.substr(0, 64);
    const auto number_of = [&](const std::string &key) {
        return networks_.emplace(key, networks_.size()).first->second;
    };
    unsigned char bytes[16];
    const std::string dotted(trim(text.substr(0, span(text, "0123456789.")), "."));
    if (inet_pton(AF_INET, dotted.c_str(), bytes) == 1 && bytes[0] != 0 && bytes[0] != 127 && bytes[0] != 255) {
        const size_t network = number_of(dotted.substr(0, dotted.rfind('.')));
        return {dotted.size(), join({"240", std::to_string(network / 256 % 256), std::to_string(network % 256),
                                     std::to_string(bytes[3])},
                                    ".")};
    }
    // IPv6, and hardware addresses.
    std::string hex(text.substr(0, span(text, "0123456789abcdefABCDEF:")));
    hex.resize(hex.find_last_not_of(':') + 1);
    if (!in_word(text, hex.size()) && (inet_pton(AF_INET6, hex.c_str(), bytes) == 1 || split(hex, ":").size() >= 6)) {
        return {hex.size(), "2001:db8::" + std::to_string(number_of(lower(hex)))};
    }
    return {};
}

std::string Anonymizer::hide(const std::string &text)
{
    std::string result;
    for (size_t at = 0; at < text.size();) {
        const std::string_view rest = std::string_view(text).substr(at, 4096);
        Match match;
        if (in_word(text, at) && (at == 0 || !in_word(text, at - 1))) {
            // What follows ".so." is a library's version.
            match = ends_with(result, ".so.") ? Match{} : match_address(rest);
            match = match.length > 0 ? match : match_name(rest);
        }
        result += match.length > 0 ? match.stand_in : std::string(1, text[at]);
        at += std::max<size_t>(match.length, 1);
    }
    return result;
}

void Anonymizer::hide(Summary &summary)
{
    change_texts(summary, [&](const std::string &text) {
        for (const std::string &path : split(text, " :,=\"")) {
            for (const char *homes : {"/home/", "/users/"}) {
                learn_user(between(path, homes, "/"));
            }
        }
    });
    change_texts(summary, [&](std::string &text) { text = hide(text); });
}

} // namespace doctor
