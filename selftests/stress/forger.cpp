// SPDX-License-Identifier: GPL-2.0
#include "forger.hpp"

#include "address.hpp"
#include "system.hpp"

#include <net/ethernet.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <unistd.h>
#include <zlib.h>

namespace mrc::verbs {
namespace {

constexpr Milliseconds answer_time{20'000};

sockaddr_ll link_address(int port)
{
    sockaddr_ll h2{};
    h2.sll_family = AF_PACKET;
    h2.sll_protocol = htons(ETH_P_IPV6);
    h2.sll_ifindex = port;
    h2.sll_halen = ETH_ALEN;
    h2.sll_addr[0] = 2;
    h2.sll_addr[ETH_ALEN - 1] = 2;
    return h2;
}

} // namespace

Frame transport_of(mrc_header header, Bytes payload)
{
    header.pad = mrc_pad_size(payload.size());
    if (header.pkey == 0)
        header.pkey = MRC_DEFAULT_PKEY;
    Frame bytes(MRC_MAX_HEADER_SIZE);
    bytes.resize(mrc_header_write(bytes.data(), &header));
    bytes.insert(bytes.end(), payload.begin(), payload.end());
    bytes.resize(bytes.size() + header.pad);
    return bytes;
}

mrc_envelope envelope_from(const std::string& source)
{
    mrc_envelope envelope{};
    envelope.source = address(source);
    envelope.dest = address("fd00:0:0:2::2");
    envelope.source_port = 0xc000;
    envelope.dest_port = MRC_DEFAULT_UDP_PORT;
    envelope.hop_limit = 64;
    return envelope;
}

Frame seal(const Frame& transport, mrc_envelope envelope)
{
    mrc_envelope_set_size(&envelope, transport.size() + MRC_ICRC_SIZE);
    Frame frame(mrc_envelope_size(&envelope));
    mrc_envelope_write(frame.data(), &envelope);
    frame.insert(frame.end(), transport.begin(), transport.end());

    Frame covered(frame.begin() + mrc_envelope_outer_size(&envelope), frame.end());
    const size_t size = covered.size();
    covered.resize(size + MRC_BTH_SIZE); // The mask reaches into a BTH that may be cut short.
    mrc_icrc_mask(covered.data(), envelope.ipv4);
    const uint32_t icrc = crc32(~MRC_ICRC_SEED, covered.data(), size);
    for (unsigned byte = 0; byte < MRC_ICRC_SIZE; byte++)
        frame.push_back(icrc >> 8 * byte);
    return frame;
}

Forger::Forger()
{
    const OnNode h1("h1");
    port_ = static_cast<int>(if_nametoindex("eth1"));
    socket_ = socket(AF_PACKET, SOCK_DGRAM, 0);
    const sockaddr_ll port = link_address(port_);
    check(bind(socket_, reinterpret_cast<const sockaddr*>(&port), sizeof(port)), "bind to eth1");
}

Forger::~Forger()
{
    close(socket_);
}

void Forger::send(const Frame& frame) const
{
    const sockaddr_ll h2 = link_address(port_);
    if (sendto(socket_, frame.data(), frame.size(), 0, reinterpret_cast<const sockaddr*>(&h2),
               sizeof(h2)) < 0)
        check(-1, "send a frame");
}

Forger::Answer Forger::await(uint8_t opcode) const
{
    const auto deadline = Clock::now() + answer_time;
    while (Clock::now() < deadline && wait_readable(socket_, answer_time)) {
        std::array<uint8_t, MRC_MAX_ENVELOPE_SIZE + MRC_MAX_HEADER_SIZE> bytes{};
        const ssize_t size = recv(socket_, bytes.data(), bytes.size(), 0);
        mrc_envelope envelope{};
        mrc_header header{};
        if (size < 0 || !mrc_envelope_parse(&envelope, bytes.data(), size))
            continue;
        const size_t offset = mrc_envelope_size(&envelope);
        if (mrc_header_parse(&header, bytes.data() + offset, size - offset) != 0 &&
            header.opcode == opcode)
            return {header, envelope.transport_size};
    }
    throw std::runtime_error("h2 sent no packet with opcode " + std::to_string(opcode));
}

} // namespace mrc::verbs
