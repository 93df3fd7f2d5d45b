// SPDX-License-Identifier: GPL-2.0
#include "reply.hpp"

#include "settings.hpp"

#include <mrc/error.hpp>

#include <fmt/core.h>
#include <linux/genetlink.h>
#include <netlink/msg.h>

#include <map>
#include <system_error>

namespace mrc::netlink {
namespace {

/// The payload, less its first `skip` bytes.
Bytes payload_of(const nlmsghdr& header, std::size_t skip)
{
    const Bytes payload(static_cast<const std::uint8_t*>(nlmsg_data(&header)),
                        header.nlmsg_len - sizeof(header));
    if (payload.size() < skip)
        throw Error(EPROTO, "the kernel's reply is cut short");
    return payload.subspan(skip);
}

std::string name_of(int attribute)
{
    for (const Setting& setting : all_settings())
        if (setting.attribute == attribute)
            return std::string(setting.name) +
                   (setting.notation == Notation::time_us       ? " in microseconds"
                    : setting.notation == Notation::thousandths ? " in thousandths"
                                                                : "");
    static const std::map<int, const char*> names{
        {MRC_A_PLANE_INDEX, "the plane's index"},
        {MRC_A_ROUTE_PREFIX_LEN, "the prefix length"},
        {MRC_A_ROUTE_UPLINKS, "uplinks"},
        {MRC_A_PATH_UPLINK, "uplink"},
        {MRC_A_PATH_SLOT, "slot"},
    };
    return names.contains(attribute) ? names.at(attribute) : "the value";
}

int attribute_at(const Request& request, std::size_t offset)
{
    nlattr attribute{};
    if (offset + sizeof(attribute) <= request.bytes().size())
        std::memcpy(&attribute, &request.bytes()[offset], sizeof(attribute));
    return attribute.nla_type;
}

/// The netlink core says only "integer out of range", but attaches the place and the bounds.
std::string range_hint(const Attributes& ack, const Request& request)
{
    const auto offset = ack.get_optional<std::uint32_t>(NLMSGERR_ATTR_OFFS);
    const Attributes policy(ack.find(NLMSGERR_ATTR_POLICY).value_or(Bytes{}));
    const auto min = policy.get_optional<std::uint64_t>(NL_POLICY_TYPE_ATTR_MIN_VALUE_U);
    const auto max = policy.get_optional<std::uint64_t>(NL_POLICY_TYPE_ATTR_MAX_VALUE_U);
    if (!offset || !min || !max)
        return "";
    return fmt::format(": {} must be from {} to {}", name_of(attribute_at(request, *offset)), *min,
                       *max);
}

std::string reason_for(int code, const Attributes& ack, const Request& request)
{
    const auto message = ack.get_optional<std::string>(NLMSGERR_ATTR_MSG);
    // The netlink core's words for an attribute beyond the family's last.
    if (message == "Unknown attribute type")
        return "the loaded mrc module is too old for this: upgrade it, and load it again";
    if (message)
        return *message + range_hint(ack, request);
    // Generic netlink checks privilege before the module sees the request, and gives no reason.
    if (code == EPERM)
        return "not permitted: this needs root (CAP_NET_ADMIN in the initial user namespace)";
    return std::generic_category().message(code);
}

} // namespace

Reply::Reply(const Request& request, ObjectHandler on_object)
    : request_(request), on_object_(std::move(on_object))
{
}

void Reply::consume(Bytes datagram)
{
    const std::uint32_t sequence = nlmsg_hdr(request_.get())->nlmsg_seq;
    auto remaining = static_cast<int>(datagram.size());
    // nlmsg_next() only reads, though it is not declared so.
    for (auto* header = reinterpret_cast<nlmsghdr*>(const_cast<std::uint8_t*>(datagram.data()));
         nlmsg_ok(header, remaining); header = nlmsg_next(header, &remaining))
        if (header->nlmsg_seq == sequence)
            handle(*header);
}

void Reply::handle(const nlmsghdr& header)
{
    if (header.nlmsg_flags & NLM_F_DUMP_INTR)
        interrupted_ = true;

    if (header.nlmsg_type == NLMSG_ERROR)
        finish(header, sizeof(nlmsgerr)); // NETLINK_CAP_ACK leaves the request's body out
    else if (header.nlmsg_type == NLMSG_DONE)
        finish(header, sizeof(int));
    else if (header.nlmsg_type >= NLMSG_MIN_TYPE)
        on_object_(Attributes(payload_of(header, sizeof(genlmsghdr))));
}

/// Both kinds of last message begin with a negative errno and end with the extended ACK.
void Reply::finish(const nlmsghdr& header, std::size_t fixed_size)
{
    const Bytes rest = payload_of(header, fixed_size);
    int status = 0;
    std::memcpy(&status, nlmsg_data(&header), sizeof(status));
    complete_ = true;
    if (status >= 0)
        return;
    const Attributes ack(header.nlmsg_flags & NLM_F_ACK_TLVS ? rest : Bytes{});
    throw Error(-status, reason_for(-status, ack, request_));
}

} // namespace mrc::netlink
