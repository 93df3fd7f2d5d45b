// SPDX-License-Identifier: GPL-2.0
// The codec against known packets: a write, a trim, a resend, their feedback, and probes.
#include "address.hpp"

#include <algorithm>
#include <catch.hpp>
#include <fstream>
#include <map>
#include <random>
#include <sstream>
#include <vector>
#include <zlib.h>

namespace {

using Bytes = std::vector<u8>;

constexpr u32 requester = 0x010011;
constexpr u32 responder = 0x020022;
constexpr u8 data_class = 10 << 2;
constexpr u8 resend_class = 12 << 2;
constexpr u8 trimmed_class = 14 << 2;
constexpr u8 control_class = 48 << 2;
constexpr int trimmed_example = 4;

std::map<int, Bytes> read_vectors()
{
    std::map<int, Bytes> vectors;
    std::ifstream file(WIRE_VECTORS);
    for (std::string line; std::getline(file, line);) {
        int number = 0;
        std::string hex;
        std::istringstream(line) >> number >> hex;
        for (size_t i = 0; i < hex.size(); i += 2) {
            vectors[number].push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
        }
    }
    return vectors;
}

struct Packet {
    mrc_envelope envelope;
    mrc_header header;
    Bytes payload;
};

enum class From { requester, responder };

// A flow label of 0 stands for IPv4.
Packet packet(From from, u8 opcode, u32 psn, u8 traffic_class, u32 flow_label, u16 source_port)
{
    Packet made{};
    mrc_envelope& envelope = made.envelope;
    envelope.ipv4 = flow_label == 0;
    envelope.source = address(envelope.ipv4 ? "::ffff:192.0.2.1" : "2001:db8:a::1");
    envelope.dest = address(envelope.ipv4 ? "::ffff:192.0.2.2" : "2001:db8:b::1");
    if (from == From::responder) {
        std::swap(envelope.source, envelope.dest);
    }
    envelope.flow_label = flow_label;
    envelope.source_port = source_port;
    envelope.dest_port = MRC_DEFAULT_UDP_PORT;
    envelope.traffic_class = traffic_class;
    envelope.hop_limit = 64;
    made.header.opcode = opcode;
    made.header.psn = psn;
    made.header.pkey = MRC_DEFAULT_PKEY;
    made.header.dest_qpn = from == From::requester ? responder : requester;
    return made;
}

void name_both_ends(mrc_header& header)
{
    header.sender_id = requester & 0xffff;
    header.receiver_id = responder & 0xffff;
}

Packet write_only()
{
    Packet made = packet(From::requester, MRC_OP_WRITE_ONLY, 0xfffffe, data_class | MRC_ECN_CAPABLE,
                         0, 0xc001);
    made.header.ack_request = true;
    made.header.data.msn = 1;
    made.header.data.address = 0x7f0000001000;
    made.header.data.key = 0x0badcafe;
    made.header.data.length = 8;
    made.payload = {0, 1, 2, 3, 4, 5, 6, 7};
    return made;
}

Packet transport_ack()
{
    Packet made = packet(From::responder, MRC_OP_ACK, 0xfffffe, control_class, 0, 0xd001);
    made.header.ack.msn = 1;
    made.header.ack.syndrome = MRC_SYNDROME_ACK;
    return made;
}

Packet write_last(u8 dscp_bits, u32 flow_label, u16 source_port, u16 timestamp)
{
    Packet made = packet(From::requester, MRC_OP_WRITE_LAST_IMM, 1, dscp_bits | MRC_ECN_CAPABLE,
                         flow_label, source_port);
    made.payload = {'h', 'e', 'l', 'l', 'o'};
    mrc_header& header = made.header;
    header.solicited = header.ack_request = header.has_timestamp = true;
    header.pad = mrc_pad_size(made.payload.size());
    header.timestamp = timestamp;
    header.data.receive_msn = 1;
    header.data.msn = 2;
    header.data.address = 0x7f0000002200;
    header.data.key = 0x0badcafe;
    header.data.length = 517;
    header.data.immediate = 0xdeadbeef;
    return made;
}

Packet trim_nack()
{
    Packet made = packet(From::responder, MRC_OP_NACK, 1, control_class, 0x777, 0xd002);
    made.envelope.udp_length = 60;
    name_both_ends(made.header);
    made.header.timestamp = 0x1000;
    made.header.nack.entropy = 0x1234c002;
    made.header.nack.psn = 1;
    made.header.nack.reason = MRC_NACK_TRIMMED;
    return made;
}

Packet resend()
{
    Packet made = write_last(resend_class, 0x5678, 0xc003, 0x1100);
    made.header.resent = true;
    made.envelope.encapsulated = true;
    made.envelope.outer_dest = address("fcbb:bb00:101:201:102:b01::");
    return made;
}

Packet sack(u32 psn, s16 trigger_offset, u32 entropy, u16 timestamp)
{
    Packet made = packet(From::responder, MRC_OP_SACK, psn, control_class, 0x777, 0xd002);
    name_both_ends(made.header);
    made.header.timestamp = timestamp;
    mrc_sack& sack = made.header.sack;
    sack.trigger_offset = trigger_offset;
    sack.entropy = entropy;
    sack.cumulative_psn = 0xfffffe;
    sack.mpr = 8;
    sack.bitmap = 0b1101;
    sack.out_of_order = 2;
    sack.received_units = 3;
    return made;
}

Packet marked_sack()
{
    Packet made = sack(0xfffffe, 3, 0x5678c003, 0x1100);
    made.header.resent = true;
    made.header.sack.mark = MRC_MARK_SKIP_ONCE;
    return made;
}

Packet probe()
{
    Packet made = packet(From::requester, MRC_OP_PROBE, 0, data_class, 0x9abc, 0xc004);
    made.envelope.encapsulated = made.envelope.has_srh = true;
    made.envelope.outer_dest = address("fcbb:bb00:101:201:301:401:302:202");
    made.envelope.srh_entry = address("fcbb:bb00:102:b01::");
    made.envelope.segments_left = 1;
    name_both_ends(made.header);
    made.header.probe_id = 0x9001;
    made.header.has_timestamp = true;
    made.header.timestamp = 0x1200;
    return made;
}

Packet probe_answer()
{
    Packet made = sack(0, static_cast<s16>(0x9001), 0x9abcc004, 0x1200);
    made.header.sack.answers_probe = true;
    return made;
}

Packet port_status()
{
    Packet made = packet(From::requester, MRC_OP_ENDPOINT_REQUEST, 0x42, control_class, 0, 0xc001);
    made.header.dest_qpn = MRC_ENDPOINT_QPN;
    made.header.endpoint.op = MRC_ENDPOINT_PORT_STATUS;
    made.header.endpoint.port_mask = 0x0d;
    return made;
}

Packet endpoint_probe(Packet made)
{
    made.header.dest_qpn = MRC_ENDPOINT_QPN;
    made.header.endpoint.op = MRC_ENDPOINT_PROBE;
    made.header.has_timestamp = made.header.opcode == MRC_OP_ENDPOINT_REQUEST;
    made.header.timestamp = 0x2000;
    return made;
}

std::map<int, Packet> examples()
{
    return {
        {1, write_only()},
        {2, transport_ack()},
        {3, write_last(data_class, 0x1234, 0xc002, 0x1000)},
        {5, trim_nack()},
        {6, resend()},
        {7, marked_sack()},
        {8, probe()},
        {9, probe_answer()},
        {10, port_status()},
        {11, endpoint_probe(
                 packet(From::requester, MRC_OP_ENDPOINT_REQUEST, 0x43, data_class, 0, 0xc005))},
        {12, endpoint_probe(packet(From::responder, MRC_OP_ENDPOINT_RESPONSE, 0x43, control_class,
                                   0, 0xd001))},
    };
}

// Of a packet that does not yet end in one.
u32 icrc(const Bytes& bytes, const mrc_envelope& envelope)
{
    Bytes inner(bytes.begin() + mrc_envelope_outer_size(&envelope), bytes.end());
    mrc_icrc_mask(inner.data(), envelope.ipv4);
    return crc32(~MRC_ICRC_SEED, inner.data(), inner.size());
}

Bytes build(Packet packet)
{
    mrc_envelope& envelope = packet.envelope;
    const u16 borrowed_length = envelope.udp_length;
    mrc_envelope_set_size(&envelope,
                          mrc_packet_size(mrc_header_size(&packet.header), packet.payload.size()));
    envelope.udp_length = std::max(envelope.udp_length, borrowed_length);

    Bytes bytes(MRC_MAX_ENVELOPE_SIZE + MRC_MAX_HEADER_SIZE, 0xaa);
    mrc_envelope_write(bytes.data(), &envelope);
    const size_t offset = mrc_envelope_size(&envelope);
    bytes.resize(offset + mrc_header_write(&bytes[offset], &packet.header));
    bytes.insert(bytes.end(), packet.payload.begin(), packet.payload.end());
    bytes.resize(bytes.size() + packet.header.pad);
    const u32 crc = icrc(bytes, envelope);
    for (int shift = 0; shift < 32; shift += 8) {
        bytes.push_back(crc >> shift);
    }
    return bytes;
}

Packet parse(const Bytes& bytes)
{
    Packet packet{};
    REQUIRE(mrc_envelope_parse(&packet.envelope, bytes.data(), bytes.size()));
    const size_t offset = mrc_envelope_size(&packet.envelope);
    REQUIRE(offset + packet.envelope.transport_size == bytes.size());
    const size_t size = mrc_header_parse(&packet.header, &bytes[offset], bytes.size() - offset);
    REQUIRE(size >= MRC_BTH_SIZE);
    packet.payload.assign(&bytes[offset + size],
                          &bytes[bytes.size() - MRC_ICRC_SIZE - packet.header.pad]);
    return packet;
}

// Both sides of a comparison start out zeroed, padding included.
template <typename Struct>
Bytes memory_of(const Struct& value)
{
    const auto* begin = reinterpret_cast<const u8*>(&value);
    return {begin, begin + sizeof(value)};
}

} // namespace

TEST_CASE("the known packets are reproduced and parsed")
{
    const auto vectors = read_vectors();
    REQUIRE(vectors.size() == 12);
    REQUIRE(examples().size() == vectors.size() - 1);
    for (const auto& entry : examples()) {
        const Packet& example = entry.second;
        const Bytes& known = vectors.at(entry.first);
        INFO("packet " << entry.first);
        CHECK(build(example) == known);
        const Packet parsed = parse(known);
        CHECK(memory_of(parsed.header) == memory_of(example.header));
        CHECK(parsed.payload == example.payload);
        CHECK(build(parsed) == known);
    }
}

TEST_CASE("a trimmed packet keeps its UDP length and its BTH")
{
    const Bytes known = read_vectors().at(trimmed_example);
    Packet trimmed = write_last(trimmed_class, 0x1234, 0xc002, 0x1000);
    Bytes bytes = build(trimmed);
    trimmed.envelope.transport_size = 20;
    trimmed.envelope.udp_length = 60;
    mrc_envelope_write(bytes.data(), &trimmed.envelope);
    bytes.resize(known.size());
    CHECK(bytes == known);

    mrc_envelope envelope{};
    REQUIRE(mrc_envelope_parse(&envelope, known.data(), known.size()));
    CHECK(memory_of(envelope) == memory_of(trimmed.envelope));
    CHECK(mrc_envelope_entropy(&envelope) == 0x1234c002);

    mrc_header header{};
    CHECK(mrc_header_parse(&header, &known[mrc_envelope_size(&envelope)], 20) == 0);
    CHECK(header.opcode == MRC_OP_WRITE_LAST_IMM);
    CHECK(header.psn == 1);
}

TEST_CASE("the iCRC seed is the register after eight bytes of ones")
{
    const Bytes ones(8, 0xff);
    CHECK(crc32(0, ones.data(), ones.size()) == ~MRC_ICRC_SEED);
}

TEST_CASE("no prefix of a packet's headers is accepted")
{
    for (const auto& [number, known] : read_vectors()) {
        mrc_envelope envelope{};
        mrc_header header{};
        REQUIRE(mrc_envelope_parse(&envelope, known.data(), known.size()));
        const size_t offset = mrc_envelope_size(&envelope);
        const size_t size = mrc_header_parse(&header, &known[offset], known.size() - offset);
        for (size_t length = 0; length < offset; length++) {
            CHECK_FALSE(mrc_envelope_parse(&envelope, known.data(), length));
        }
        for (size_t length = 0; length < size; length++) {
            CHECK(mrc_header_parse(&header, &known[offset], length) == 0);
        }
    }
}

TEST_CASE("foreign and inconsistent envelopes are refused")
{
    const auto [number, offset, value, what] = GENERATE(table<int, int, int, const char*>({
        {1, 0, 0x46, "IPv4 options"},
        {1, 8, 63, "a wrong IPv4 checksum"},
        {3, 6, 6, "TCP"},
        {3, 5, 7, "no room for UDP"},
        {6, 5, 0x20, "an outer length that ends before UDP does"},
        {6, 46, 6, "TCP inside"},
        {8, 41, 18, "an SRH of nine entries"},
        {8, 42, 3, "another routing header"},
    }));
    Bytes bytes = read_vectors().at(number);
    bytes.at(offset) = value;
    mrc_envelope envelope{};
    const bool accepted = mrc_envelope_parse(&envelope, bytes.data(), bytes.size());
    INFO(what);
    CHECK_FALSE(accepted);
}

TEST_CASE("a congestion mark on the outer header counts")
{
    Bytes bytes = read_vectors().at(6);
    bytes[1] |= MRC_ECN_CONGESTED << 4;
    CHECK(parse(bytes).envelope.traffic_class == (resend_class | MRC_ECN_CONGESTED));
}

TEST_CASE("a GSO buffer's headers become a segment's")
{
    Packet large = write_last(data_class, 0x1234, 0xc002, 0x1000);
    large.payload.resize(4001);
    Bytes bytes = build(large);
    const Bytes known = read_vectors().at(3);
    mrc_inner_to_segment(bytes.data(), false, known.size() - MRC_MAX_INNER_SIZE, 2);
    CHECK(std::equal(known.begin(), known.begin() + MRC_MAX_INNER_SIZE, bytes.begin()));
}

TEST_CASE("every opcode's headers survive being written and parsed")
{
    std::mt19937 random(1);
    for (int round = 0; round < 256 * 8; round++) {
        Bytes noise(MRC_MAX_HEADER_SIZE);
        std::generate(noise.begin(), noise.end(), std::ref(random));
        noise[0] = round % 256;
        noise[1] &= 0xf0;
        noise[8] &= 0xef;
        mrc_header first{};
        mrc_header second{};
        const unsigned size = mrc_header_parse(&first, noise.data(), noise.size());
        if (!first.has_timestamp &&
            (mrc_opcode_traits(first.opcode) & (MRC_HAS_PETH | MRC_HAS_ERTH)) != 0) {
            first.timestamp = 0;
            first.private_timestamp = false;
        }
        INFO("opcode " << round % 256);
        Bytes written(MRC_MAX_HEADER_SIZE + 1, 0xaa);
        REQUIRE(mrc_header_write(written.data(), &first) == size);
        CHECK(written.at(size) == 0xaa);
        CHECK(mrc_header_parse(&second, written.data(), size) == size);
        CHECK(memory_of(second) == memory_of(first));
    }
}

TEST_CASE("The middle of a message is stepped through and recognised")
{
    constexpr u32 payload = 4096;
    mrc_header header{};
    header.opcode = GENERATE(MRC_OP_WRITE_MIDDLE, MRC_OP_SEND_MIDDLE, MRC_OP_READ_REPLY);
    header.has_timestamp = GENERATE(false, true);
    header.dest_qpn = responder;
    header.psn = 0xfffffe;
    header.data.address = 0xffffe000;
    header.data.key = 7;
    header.data.length = 1 << 20;
    header.data.msn = 3;
    Bytes first(MRC_MAX_HEADER_SIZE);
    first.resize(mrc_header_write(first.data(), &header));

    Bytes previous = first;
    for (u32 count = 1; count <= 3; count++) {
        header.psn = (header.psn + 1) & 0xffffff;
        header.data.address += payload;
        header.ack_request = count == 2;
        Bytes written(first.size());
        Bytes stepped(first.size());
        mrc_header_write(written.data(), &header);
        mrc_header_step(stepped.data(), previous.data(), first.size(), payload, count == 2);
        REQUIRE(stepped == written);

        bool asked = false;
        const auto follows = [&](const Bytes& next) {
            return mrc_header_follows(first.data(), next.data(), first.size(), count, payload,
                                      &asked);
        };
        CHECK(follows(written));
        CHECK(asked == (count == 2));
        for (size_t bit = 0; bit < 8 * first.size(); bit++) {
            Bytes changed = written;
            changed[bit / 8] ^= 0x80 >> bit % 8;
            const size_t ack_request_bit = 64;
            CHECK(follows(changed) == (bit == ack_request_bit));
        }
        previous = stepped;
    }
}

TEST_CASE("a TCP segment carries the sequence number at which its buffer ends")
{
    mrc_header header{};
    header.opcode = MRC_OP_TCP;
    header.data.immediate = 0x01020304;
    Bytes written(MRC_BTH_SIZE + 4);
    REQUIRE(mrc_header_write(written.data(), &header) == written.size());
    CHECK(Bytes(written.begin() + MRC_BTH_SIZE, written.end()) == Bytes{1, 2, 3, 4});

    mrc_header parsed{};
    REQUIRE(mrc_header_parse(&parsed, written.data(), written.size()) == written.size());
    CHECK(parsed.data.immediate == header.data.immediate);
}
