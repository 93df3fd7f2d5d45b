// SPDX-License-Identifier: GPL-2.0
// Why a queue pair failed, in words.
#include <mrc/objects.hpp>

#include <fmt/core.h>

namespace mrc {
namespace {

struct Cause {
    QpErrorCause cause;
    std::string_view name;
    std::string_view words;
};

constexpr std::array<Cause, 11> causes{{
    {QpErrorCause::request, "request", "a send request failed"},
    {QpErrorCause::no_plane, "no-plane",
     "no plane that carries its MTU was up on this node; see 'mrcctl plane show'"},
    {QpErrorCause::all_denied, "all-denied",
     "every path to the peer was denied; see 'mrcctl path denials'"},
    {QpErrorCause::node_silent, "node-silent",
     "the peer's node answered on no path; it is down or cut off, or the GID, a route or the "
     "UDP port is wrong"},
    {QpErrorCause::qp_silent, "qp-silent",
     "the peer's node answered but its queue pair did not; the remote process has probably "
     "exited, so read its log"},
    {QpErrorCause::data_lost, "data-lost",
     "the peer's queue pair answered but no data got through; look for an MTU hole with "
     "'mrcctl probe --full'"},
    {QpErrorCause::refused_access, "refused-access",
     "refused the peer's request: its key, address range or access rights were wrong"},
    {QpErrorCause::refused_request, "refused-request",
     "refused the peer's request as invalid, or could not carry it out; if the two ends have "
     "different path MTUs, 'dmesg' says so"},
    {QpErrorCause::receive, "receive",
     "a receive request was too short for its message, or its key was wrong"},
    {QpErrorCause::cq_overflow, "cq-overflow",
     "its completion queue overflowed; make that larger, or poll it sooner"},
    {QpErrorCause::protocol, "protocol", "the peer broke the protocol, or could not go on"},
}};

constexpr Cause unknown_cause{{}, "unknown", "it failed for a reason that only the module knows"};

struct Status {
    std::uint8_t number; ///< in enum ibv_wc_status
    std::string_view words;
};

constexpr std::array<Status, 9> statuses{{
    {1, "local length error: a request was longer than is allowed"},
    {2, "local operation error: a request was malformed, or not supported"},
    {4, "local protection error: a request's key or address range was wrong"},
    {6, "a memory window could not be bound"},
    {7, "bad response: the peer's reply did not fit the request"},
    {9, "remote invalid request: the two ends have different path MTUs, or the peer does not allow "
        "the operation, or its receive was short"},
    {10, "remote access error: the peer refused the key, address range or access rights"},
    {11, "remote operation error: the peer could not carry the request out"},
    {13, "RNR retries exceeded: the peer posted no receive in time"},
}};

constexpr std::uint8_t retry_exceeded = 12;

const Cause& look_up(QpErrorCause cause)
{
    for (const Cause& known : causes)
        if (known.cause == cause)
            return known;
    return unknown_cause;
}

} // namespace

std::string to_string(QpErrorCause cause)
{
    return std::string(look_up(cause).name);
}

std::string explain(const QpError& error)
{
    const std::string_view words = look_up(error.cause).words;
    if (error.status == retry_exceeded)
        return fmt::format("retries exceeded after {} ms: {}", error.wait_ms, words);
    for (const Status& status : statuses)
        if (status.number == error.status)
            return std::string(status.words);
    return std::string(words);
}

} // namespace mrc
