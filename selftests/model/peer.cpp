// SPDX-License-Identifier: GPL-2.0
#include "peer.hpp"

#include <algorithm>

namespace model {

namespace {

Kind kind_of(const mrc_header& header)
{
    if ((mrc_opcode_traits(header.opcode) & MRC_IS_SEQUENCED) != 0) {
        return Kind::data;
    }
    const bool probes_path =
        header.opcode == MRC_OP_ENDPOINT_REQUEST && header.endpoint.op == MRC_ENDPOINT_PROBE;
    return probes_path || header.opcode == MRC_OP_PROBE ? Kind::probe : Kind::control;
}

// An all-to-all among 1024 hosts has a million tables, which whole would take 14 GB.
size_t table_words(const Setup& setup)
{
    const size_t entries =
        std::min(2 * (setup.paths + setup.shape.planes), unsigned{MRC_MAX_PATHS});
    return (offsetof(mrc_paths, path) + entries * sizeof(mrc_path)) / sizeof(u64);
}

} // namespace

Peer::Peer(World& world, u32 local, u32 remote)
    : world_(world), local_(local), remote_(remote), memory_(table_words(world.setup)),
      paths_(*reinterpret_cast<mrc_paths*>(memory_.data())), timer_(world.clock, [this] { poll(); })
{
    paths_.budget = &world.probe_budgets[local];
    mrc_paths_shape(&paths_, (1U << world.setup.shape.planes) - 1, world.setup.paths,
                    world.clock.now());
    for (unsigned plane = 0; plane < world.setup.shape.planes; plane++) {
        mrc_load_set_speed(&paths_.load, plane,
                           world.setup.claimed_rate_mbps / world.setup.shape.planes);
    }
    timer_.set(paths_.due_ns);
}

unsigned Peer::count(mrc_path_health health) const
{
    return std::count(paths_.health, paths_.health + mrc_paths_count(&paths_), health);
}

void Peer::send(const mrc_header& header, u16 path, u32 payload_size, u32 serial)
{
    if (path == MRC_NO_PATH) {
        return;
    }
    Packet packet{};
    packet.kind = kind_of(header);
    const unsigned header_size = mrc_header_write(packet.headers.data(), &header);
    packet.size = mrc_nominal_size(mrc_packet_size(header_size, payload_size));
    packet.serial = serial;
    packet.source = local_;
    packet.dest = remote_;
    packet.path = path;
    world_.fabric.send(packet);
}

void Peer::poll()
{
    std::array<mrc_path_probe, 32> probes{};
    const unsigned count = mrc_paths_poll(&paths_, &world_.setup.timing, usable_planes(),
                                          world_.clock.now(), probes.data(), probes.size());
    timer_.set(paths_.due_ns);
    for (unsigned i = 0; i < count; i++) {
        mrc_header header{};
        header.opcode = MRC_OP_ENDPOINT_REQUEST;
        header.psn = probes[i].id;
        header.endpoint.op = probes[i].port_status ? MRC_ENDPOINT_PORT_STATUS : MRC_ENDPOINT_PROBE;
        header.endpoint.port_mask = probes[i].port_status ? usable_planes() : 0;
        send(header, probes[i].path,
             probes[i].full_size
                 ? world_.setup.mtu + MRC_MAX_DATA_HEADER_SIZE - mrc_header_size(&header)
                 : 0);
    }
    probes_sent_ += count;
}

void Peer::answer(const Packet& packet, const mrc_header& request)
{
    const u16 others = usable_planes() & ~BIT(mrc_path_plane(packet.path));
    const bool detour = others != 0 && mrc_probe_wants_detour(request.psn);
    mrc_path_cursor cursor{};
    std::memset(&cursor, static_cast<int>(world_.random.below(256)), sizeof(cursor));
    mrc_header response = request;
    response.opcode = MRC_OP_ENDPOINT_RESPONSE;
    send(response,
         mrc_paths_mirror(&paths_, &cursor, packet.path, detour ? others : usable_planes()));
}

void Peer::receive(const Packet& packet, const mrc_header& header)
{
    const Time now = world_.clock.now();
    const bool status = header.endpoint.op == MRC_ENDPOINT_PORT_STATUS;
    if (header.opcode == MRC_OP_ENDPOINT_REQUEST) {
        if (status) {
            mrc_paths_port_status(&paths_, header.endpoint.port_mask, header.psn, now);
        }
        answer(packet, header);
    } else if (status) {
        mrc_paths_status_answered(&paths_, header.psn, now);
    } else {
        mrc_paths_answered(&paths_, header.psn, now);
    }
    timer_.set(paths_.due_ns);
}

void Peer::report(const mrc_findings& findings, u32 rtt_ns)
{
    for (unsigned i = 0; i < findings.blamed_count; i++) {
        mrc_paths_lost(&paths_, findings.blamed[i], rtt_ns, world_.clock.now());
    }
    mrc_paths_delivered(&paths_, findings.delivered_planes);
    timer_.set(paths_.due_ns);
}

void Peer::check(u16 path)
{
    if (path != MRC_NO_PATH) {
        mrc_paths_check(&paths_, path, world_.clock.now());
        timer_.set(paths_.due_ns);
    }
}

void Peer::check_silence(Time since)
{
    const u16 path = mrc_paths_pin(&paths_, world_.random.word(), usable_planes());
    if (path != MRC_NO_PATH) {
        mrc_paths_check_silence(&paths_, path, since, world_.clock.now());
        timer_.set(paths_.due_ns);
    }
}

} // namespace model
