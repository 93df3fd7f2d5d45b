// SPDX-License-Identifier: GPL-2.0
// Replies built by hand, including those that a healthy module never sends.
#include "netlink/decode.hpp"
#include "netlink/reply.hpp"

#include <mrc/error.hpp>
#include <mrc_netlink.h>

#include <catch.hpp>
#include <linux/genetlink.h>
#include <netlink/msg.h>

using namespace mrc;
using namespace mrc::netlink;

namespace {

using Buffer = std::vector<std::uint8_t>;

constexpr std::uint16_t family = 40;

Buffer operator+(Buffer left, const Buffer& right)
{
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

template <typename T>
Buffer raw(const T& value)
{
    const auto* first = reinterpret_cast<const std::uint8_t*>(&value);
    return {first, first + sizeof(value)};
}

Buffer attribute(std::uint16_t type, const Buffer& value)
{
    Buffer bytes =
        raw(nlattr{static_cast<std::uint16_t>(sizeof(nlattr) + value.size()), type}) + value;
    bytes.resize(NLA_ALIGN(bytes.size()));
    return bytes;
}

Buffer message(std::uint16_t type, std::uint16_t flags, const Buffer& payload,
               std::uint32_t sequence = 0)
{
    const auto size = static_cast<std::uint32_t>(sizeof(nlmsghdr) + payload.size());
    return raw(nlmsghdr{size, type, flags, sequence, 0}) + payload;
}

Buffer object(std::uint32_t slot, std::uint16_t flags = 0, std::uint32_t sequence = 0)
{
    return message(family, flags, raw(genlmsghdr{}) + attribute(MRC_A_PATH_SLOT, raw(slot)),
                   sequence);
}

Buffer acknowledgement(int code, const Buffer& extended = {})
{
    const std::uint16_t flags = NLM_F_CAPPED | (extended.empty() ? 0 : NLM_F_ACK_TLVS);
    return message(NLMSG_ERROR, flags, raw(nlmsgerr{-code, {}}) + extended);
}

struct Exchange {
    Request request{MRC_CMD_PATH_GET};
    std::vector<std::uint32_t> slots;
    Reply reply{request, [this](const Attributes& path) {
                    slots.push_back(path.get<std::uint32_t>(MRC_A_PATH_SLOT));
                }};

    void check_refusal(const Buffer& datagram, int code, const std::string& reason)
    {
        try {
            reply.consume(datagram);
            FAIL("nothing was thrown");
        } catch (const Error& error) {
            CHECK(error.code() == code);
            CHECK_THAT(error.what(), EndsWith(reason));
        }
    }
};

} // namespace

TEST_CASE_METHOD(Exchange, "a dump spans datagrams and ignores replies to other requests")
{
    reply.consume(object(1) + object(9, 0, 77) + object(2));
    CHECK_FALSE(reply.complete());
    reply.consume(object(3) + message(NLMSG_DONE, 0, raw(0)));
    CHECK(reply.complete());
    CHECK_FALSE(reply.interrupted());
    CHECK(slots == std::vector<std::uint32_t>{1, 2, 3});
}

TEST_CASE_METHOD(Exchange, "an inconsistent dump is noticed")
{
    reply.consume(object(1, NLM_F_DUMP_INTR) + object(2));
    CHECK(reply.interrupted());
}

TEST_CASE_METHOD(Exchange, "an acknowledgement with a warning is a success")
{
    reply.consume(acknowledgement(0, attribute(NLMSGERR_ATTR_MSG, raw("take care"))));
    CHECK(reply.complete());
}

TEST_CASE_METHOD(Exchange, "a refusal carries errno and a reason")
{
    const Buffer reason = attribute(NLMSGERR_ATTR_MSG, raw("no such device"));
    check_refusal(acknowledgement(ENODEV, reason), ENODEV, "no such device");
    check_refusal(message(NLMSG_DONE, NLM_F_ACK_TLVS, raw(-ENODEV) + reason), ENODEV,
                  "no such device");
    check_refusal(
        acknowledgement(EINVAL, attribute(NLMSGERR_ATTR_MSG, raw("Unknown attribute type"))),
        EINVAL, "too old for this: upgrade it, and load it again");
    check_refusal(acknowledgement(ENOMEM), ENOMEM, "Cannot allocate memory");
    check_refusal(acknowledgement(EPERM), EPERM, "CAP_NET_ADMIN in the initial user namespace)");
    check_refusal(message(NLMSG_ERROR, 0, raw(0)), EPROTO, "cut short");
}

TEST_CASE_METHOD(Exchange, "a range error names the setting and its bounds")
{
    request.put_string(MRC_A_DEV_NAME, "mrc0");
    const auto offset = static_cast<std::uint32_t>(request.bytes().size());
    request.put_u32(MRC_A_DEV_BURST, 17);
    const Buffer bounds = attribute(NL_POLICY_TYPE_ATTR_MIN_VALUE_U, raw(std::uint64_t{1})) +
                          attribute(NL_POLICY_TYPE_ATTR_MAX_VALUE_U, raw(std::uint64_t{16}));
    const Buffer extended = attribute(NLMSGERR_ATTR_MSG, raw("integer out of range")) +
                            attribute(NLMSGERR_ATTR_OFFS, raw(offset)) +
                            attribute(NLMSGERR_ATTR_POLICY | NLA_F_NESTED, bounds);
    check_refusal(acknowledgement(ERANGE, extended), ERANGE,
                  "integer out of range: burst must be from 1 to 16");
}

TEST_CASE("a newer module's attributes and states do not upset decoding")
{
    const auto counter = [](const Buffer& name, std::uint64_t value) {
        return attribute(MRC_A_COUNTER | NLA_F_NESTED,
                         attribute(MRC_A_COUNTER_NAME, name) +
                             attribute(MRC_A_COUNTER_VALUE, raw(value)));
    };
    const Buffer bytes = attribute(MRC_A_DEV_NAME, raw("mrc0")) + attribute(999, raw(1)) +
                         attribute(MRC_A_QP_NUMBER, raw(17)) + attribute(MRC_A_QP_TYPE, {2}) +
                         attribute(MRC_A_QP_STATE, {200}) + counter(raw("sent"), 1ULL << 40) +
                         counter(raw("lost"), 3);

    const QueuePair qp = decode<QueuePair>(Attributes(bytes));
    CHECK(qp.dev == "mrc0");
    CHECK(qp.number == 17);
    CHECK(to_string(qp.type) == "rc");
    CHECK(to_string(qp.state) == "unknown");
    CHECK_FALSE(qp.peer);
    REQUIRE(qp.counters.size() == 2);
    CHECK(qp.counters[0].value == 1ULL << 40);
    CHECK(qp.counters[1].name == "lost");
}

TEST_CASE("a missing or misshapen attribute is an error, not a zero")
{
    const Buffer name = attribute(MRC_A_DEV_NAME, raw("mrc0"));
    CHECK_THROWS_WITH(decode<QueuePair>(Attributes(name)), EndsWith("is missing"));
    CHECK_THROWS_WITH(decode<QueuePair>(Attributes(name + attribute(MRC_A_QP_NUMBER, {1}))),
                      EndsWith("has the wrong size"));
}
