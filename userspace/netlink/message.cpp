// SPDX-License-Identifier: GPL-2.0
#include "message.hpp"

#include <mrc/error.hpp>
#include <mrc_netlink.h>

#include <fmt/core.h>
#include <netlink/attr.h>
#include <netlink/genl/genl.h>
#include <netlink/msg.h>

namespace mrc::netlink {

/// The largest request is a full batch of probes.
constexpr std::size_t request_bytes = 256 + MRC_MAX_PROBES * 128;

Request::Request(std::uint8_t command) : message_(nlmsg_alloc_size(request_bytes), nlmsg_free)
{
    if (!message_ ||
        !genlmsg_put(get(), NL_AUTO_PORT, NL_AUTO_SEQ, 0, 0, 0, command, MRC_GENL_VERSION))
        throw std::bad_alloc();
}

Request& Request::put(int type, const void* data, std::size_t size)
{
    if (nla_put(get(), type, static_cast<int>(size), data) < 0)
        throw Error(EMSGSIZE, "the request is too large for a netlink message");
    return *this;
}

Request& Request::put_bytes(int type, Bytes value)
{
    return put(type, value.data(), value.size());
}

Request& Request::put_string(int type, const std::string& value)
{
    return put(type, value.c_str(), value.size() + 1);
}

Request& Request::put_u8(int type, std::uint8_t value)
{
    return put(type, &value, sizeof(value));
}

Request& Request::put_u32(int type, std::optional<std::uint32_t> value)
{
    return value ? put(type, &*value, sizeof(*value)) : *this;
}

Request& Request::put_nest(int type, const std::function<void()>& fill)
{
    nlattr* const nest = nla_nest_start(get(), type | NLA_F_NESTED);
    if (!nest)
        throw Error(EMSGSIZE, "the request is too large for a netlink message");
    fill();
    nla_nest_end(get(), nest);
    return *this;
}

Bytes Request::bytes() const
{
    const nlmsghdr* header = nlmsg_hdr(get());
    return {reinterpret_cast<const std::uint8_t*>(header), header->nlmsg_len};
}

Attributes::Attributes(Bytes stream)
{
    auto remaining = static_cast<int>(stream.size());
    for (const auto* next = reinterpret_cast<const nlattr*>(stream.data()); nla_ok(next, remaining);
         next = nla_next(next, &remaining)) {
        const Bytes value(static_cast<const std::uint8_t*>(nla_data(next)),
                          static_cast<std::size_t>(nla_len(next)));
        attributes_.push_back({nla_type(next), value});
    }
}

std::optional<Bytes> Attributes::find(int type) const
{
    for (const Attribute& attribute : attributes_)
        if (attribute.type == type)
            return attribute.value;
    return std::nullopt;
}

Bytes Attributes::require(int type) const
{
    if (const auto value = find(type))
        return *value;
    reject(type, "is missing");
}

std::vector<Attributes> Attributes::nests(int type) const
{
    std::vector<Attributes> found;
    for (const Attribute& attribute : attributes_)
        if (attribute.type == type)
            found.emplace_back(attribute.value);
    return found;
}

void Attributes::reject(int type, const char* fault)
{
    throw Error(EPROTO, fmt::format("attribute {} of the kernel's reply {}", type, fault));
}

} // namespace mrc::netlink
