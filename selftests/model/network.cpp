// SPDX-License-Identifier: GPL-2.0
#include "network.hpp"

namespace model {

Network::Network(const Setup& setup, u64 seed)
    : World(setup, seed, [this](const Packet& packet) { deliver(packet); })
{
}

Peer& Network::peer(u32 local, u32 remote)
{
    return peers_.try_emplace({local, remote}, *this, local, remote).first->second;
}

Stream& Network::connect(u32 from, u32 to, u32 first_psn)
{
    Peer& there = peer(from, to);
    return streams_.emplace_back(*this, there, peer(to, from), streams_.size(), first_psn);
}

Stream& Network::flood(u32 from, u32 to)
{
    Stream& stream = connect(from, to);
    stream.source.post(1 << 20, std::numeric_limits<u64>::max());
    return stream;
}

void Network::set_drained(u32 host, unsigned plane, bool drained)
{
    up_planes[host] = drained ? up_planes[host] & ~BIT(plane) : up_planes[host] | BIT(plane);
    for (auto& [ends, peer] : peers_) {
        if (ends.first == host) {
            peer.poll();
        }
    }
}

void Network::set_carrier(u32 host, unsigned plane, bool carrier)
{
    fabric.set_port(plane, host, {.silent = !carrier});
    set_drained(host, plane, !carrier);
}

std::vector<double> Network::measure(Time duration)
{
    std::vector<double> shares;
    shares.reserve(streams_.size());
    for (const Stream& stream : streams_) {
        shares.push_back(static_cast<double>(stream.sink.counters().bytes));
    }
    clock.run_for(duration);
    const double line_bytes = setup.shape.line_rate() / 8e9 * static_cast<double>(duration);
    for (size_t i = 0; i < shares.size(); i++) {
        shares[i] =
            (static_cast<double>(streams_[i].sink.counters().bytes) - shares[i]) / line_bytes;
    }
    return shares;
}

void Network::deliver(const Packet& packet)
{
    mrc_header header;
    if (packet.kind == Kind::trimmed) {
        mrc_header_parse_trimmed(&header, packet.headers.data(), trimmed_header_size);
    } else {
        mrc_header_parse(&header, packet.headers.data(), packet.headers.size());
    }
    const u32 traits = mrc_opcode_traits(header.opcode);
    if ((traits & (MRC_HAS_ERTH | MRC_HAS_EETH)) != 0) {
        peer(packet.dest, packet.source).receive(packet, header);
    } else if ((traits & (MRC_IS_SEQUENCED | MRC_HAS_PETH)) != 0) {
        streams_.at(header.dest_qpn).sink.receive(packet, header);
    } else {
        streams_.at(header.dest_qpn).source.receive(header);
    }
}

} // namespace model
