// SPDX-License-Identifier: GPL-2.0
#include "proto.hpp"

#include <catch.hpp>

#include <optional>

namespace {

constexpr unsigned mtu_shift = 10;
constexpr u32 mtu = 1 << mtu_shift;

mrc_piece piece(u8 opcode, u16 msn, u16 count = 1)
{
    return {mrc_opcode_traits(opcode), count * mtu, count, msn};
}

mrc_message begun(u8 opcode, u16 msn, u32 room)
{
    mrc_message message{};
    message.room = room;
    const mrc_piece first = piece(opcode, msn);
    REQUIRE(mrc_message_retire(&message, &first));
    return message;
}

std::optional<u32> issue(mrc_message& message, const mrc_piece& piece, u32 ahead)
{
    u32 offset = 0;
    if (!mrc_message_issue(&message, &piece, ahead, mtu_shift, &offset))
        return std::nullopt;
    return offset;
}

} // namespace

TEST_CASE("only the middle of the message under way is issued")
{
    mrc_message none{};
    CHECK(!issue(none, piece(MRC_OP_SEND_MIDDLE, 0), 0));

    mrc_message message = begun(MRC_OP_SEND_FIRST, 7, 10 * mtu);
    CHECK(issue(message, piece(MRC_OP_SEND_MIDDLE, 7), 0) == mtu);
    CHECK(issue(message, piece(MRC_OP_SEND_MIDDLE, 7, 3), 5) == 6 * mtu);
    CHECK(!issue(message, piece(MRC_OP_SEND_MIDDLE, 7, 4), 5));
    CHECK(!issue(message, piece(MRC_OP_SEND_MIDDLE, 8), 1));
    CHECK(!issue(message, piece(MRC_OP_WRITE_MIDDLE, 7), 1));
    CHECK(!issue(message, piece(MRC_OP_SEND_FIRST, 7), 1));
    CHECK(!issue(message, piece(MRC_OP_SEND_LAST, 7), 1));

    mrc_piece stunted = piece(MRC_OP_SEND_MIDDLE, 7);
    stunted.payload_size -= 4;
    CHECK(!issue(message, stunted, 1));
}

TEST_CASE("a reply is issued as far as its length goes")
{
    mrc_message message = begun(MRC_OP_READ_REPLY, 0, 4 * mtu);
    CHECK(issue(message, piece(MRC_OP_READ_REPLY, 0), 1) == 2 * mtu);
    // This is where its last packet belongs, and then the next reply.
    CHECK(!issue(message, piece(MRC_OP_READ_REPLY, 0), 2));
    CHECK(!issue(message, piece(MRC_OP_READ_REPLY, 0), 3));
}

TEST_CASE("an end in front of issued bytes is noticed")
{
    mrc_message message = begun(MRC_OP_SEND_FIRST, 1, 10 * mtu);
    const mrc_piece middle = piece(MRC_OP_SEND_MIDDLE, 1);
    mrc_piece retired = middle;
    retired.payload_size *= GENERATE(1, 4);
    const mrc_piece last = piece(MRC_OP_SEND_LAST, 1);
    CHECK(!mrc_message_is_cut_short(&message, &last));
    REQUIRE(issue(message, middle, 1));
    for (int missing = 2; missing > 0; missing--) {
        CHECK(mrc_message_is_cut_short(&message, &last));
        CHECK(!mrc_message_is_cut_short(&message, &middle));
        CHECK(!mrc_message_retire(&message, &retired));
    }
    CHECK(!mrc_message_is_cut_short(&message, &last));
    CHECK(!mrc_message_retire(&message, &last));
    CHECK(message.ended == 1);
    CHECK(!issue(message, middle, 0));
}

TEST_CASE("a message number rises by at most one for each packet")
{
    mrc_message message{};
    const auto plausible = [&](u16 msn, u32 ahead) {
        const mrc_piece next = piece(MRC_OP_WRITE_ONLY, msn);
        return mrc_message_is_plausible(&message, &next, ahead);
    };
    CHECK(plausible(0xfffe, 0));
    const mrc_piece first = piece(MRC_OP_WRITE_ONLY, 0xfffe);
    mrc_message_retire(&message, &first);
    CHECK(plausible(0xffff, 0));
    CHECK(!plausible(0, 0));
    CHECK(plausible(9, 10));
    CHECK(!plausible(10, 10));
    CHECK(!plausible(0xfffd, MRC_WINDOW_PACKETS));
}
