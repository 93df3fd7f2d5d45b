// SPDX-License-Identifier: GPL-2.0
// Packets that no sound node would send.
#include "address.hpp"
#include "forger.hpp"
#include "system.hpp"
#include "tests/fixture.hpp"
#include "tests/lab.hpp"

#include <deque>
#include <map>
#include <random>

namespace mrc::verbs {
namespace {

constexpr uint32_t first_psn = 0xfffff0;
constexpr QpOptions target_options{.mtu = IBV_MTU_1024, .first_psn = first_psn, .timeout = 0};
constexpr size_t mtu = 1024;
constexpr size_t margin = 4 * KiB;
constexpr size_t open_size = 8 * KiB;

using Drops = std::map<std::string, uint64_t>;

// h2, as the forger and its operator see it.
struct Wire {
    uint64_t count(const char* name) { return value_of(control.devices().at(0).counters, name); }

    Drops drops()
    {
        Drops found;
        const auto devices = control.devices();
        for (const Counter& counter : devices.at(0).counters)
            if (counts_drops(counter))
                found[counter.name] = counter.value;
        return found;
    }

    // It is counted for this reason, and for no other.
    void expect_dropped(const Frame& frame, const char* reason)
    {
        CAPTURE(reason, frame.size());
        const Drops before = drops();
        Drops wanted = before;
        wanted.at(reason)++;
        forger.send(frame);
        expect_eventually([&] { return drops() != before; });
        REQUIRE(drops() == wanted);
    }

    Forger forger;
    Control control = control_of("h2");
    Device device{environment("MRC_TEST_DEVICE_B")};
};

// A queue pair of h2 whose peer is the forger. Only the middle of its memory is open to that.
struct Target : End {
    explicit Target(const Device& device)
        : End(device, target_options, open_size + 2 * margin),
          open(own(ibv_reg_mr(device.pd(), memory.data() + margin, open_size, full_access),
                   "ibv_reg_mr"))
    {
        reconnect();
    }

    void reconnect() const
    {
        QpAddress peer{.gid = {}, .number = 77, .mtu = IBV_MTU_1024};
        std::memcpy(peer.gid.raw, address(forged_peer).bytes, sizeof(peer.gid));
        qp.move_to(IBV_QPS_RESET);
        qp.connect(peer);
    }

    mrc_header header(uint8_t opcode, uint32_t length = 0) const
    {
        mrc_header header{};
        header.opcode = opcode;
        header.dest_qpn = qp.number();
        header.psn = first_psn;
        header.ack_request = true;
        if ((mrc_opcode_traits(opcode) & MRC_IS_SEQUENCED) != 0) {
            header.data.address = memory.remote(margin).address;
            header.data.key = open->rkey;
            header.data.length = length;
        }
        return header;
    }

    void expect_margins_untouched() const
    {
        expect_untouched(memory.bytes(0, margin));
        expect_untouched(memory.bytes(margin + open_size, margin));
    }

    Handle<ibv_mr> open;
};

Frame filled(size_t size)
{
    Frame bytes(size);
    fill_anew(bytes);
    return bytes;
}

// Shows that the forger's sound packets are taken, and that the first PSN is still free.
void expect_sound_write_lands(Wire& wire, const Target& target)
{
    const Frame payload = filled(61);
    wire.forger.send(seal(transport_of(target.header(MRC_OP_WRITE_ONLY, 61), payload)));
    expect_eventually([&] { return target.memory.load(margin) != 0; });
    expect_same(target.memory.bytes(margin, payload.size()), payload);
}

template <typename Value, typename Change>
Value changed(Value value, const Change& change)
{
    change(value);
    return value;
}

TEST_CASE("A damaged packet is dropped, and counted by its reason", "[packets]")
{
    Wire wire;
    const Target target(wire.device);
    const Frame payload = filled(16);
    const mrc_header header = target.header(MRC_OP_WRITE_ONLY, payload.size());
    const Frame transport = transport_of(header, payload);
    const Frame whole = seal(transport);
    const auto with = [&](const auto& change) {
        return seal(transport_of(changed(header, change), payload));
    };

    for (auto end = whole.begin() + MRC_MAX_INNER_SIZE; end != whole.end(); ++end)
        wire.expect_dropped({whole.begin(), end}, "rx_malformed");
    for (auto end = transport.begin(); end != transport.end() - 16; ++end)
        wire.expect_dropped(seal({transport.begin(), end}), "rx_malformed");
    wire.expect_dropped(seal(changed(transport, [](Frame& f) { f.push_back(0); })), "rx_malformed");
    wire.expect_dropped(seal(changed(transport, [](Frame& f) { f[1] |= 1; })), "rx_malformed");
    wire.expect_dropped(with([](mrc_header& h) { h.opcode = MRC_OP_READ; }), "rx_malformed");
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++)
        if (mrc_opcode_traits(opcode) == 0)
            wire.expect_dropped(with([=](mrc_header& h) { h.opcode = opcode; }), "rx_malformed");

    wire.expect_dropped(changed(whole, [](Frame& f) { f[f.size() - 9] ^= 1; }), "rx_bad_icrc");
    wire.expect_dropped(changed(whole, [](Frame& f) { f.back() ^= 1; }), "rx_bad_icrc");
    wire.expect_dropped(with([](mrc_header& h) { h.pkey = 0x8001; }), "rx_bad_pkey");
    wire.expect_dropped(with([](mrc_header& h) { h.dest_qpn ^= 0x800000; }), "rx_no_qp");
    wire.expect_dropped(with([](mrc_header& h) { h.opcode = MRC_OP_DATAGRAM; }), "rx_no_qp");
    wire.expect_dropped(with([](mrc_header& h) { h.psn += MRC_WINDOW_PACKETS; }),
                        "rx_outside_window");
    wire.expect_dropped(seal(transport, envelope_from(forged_stranger)), "rx_wrong_source");

    expect_untouched(target.memory.bytes());
    expect_sound_write_lands(wire, target);
}

TEST_CASE("A packet inside another is never taken for MRC", "[packets]")
{
    Wire wire;
    const Target target(wire.device);
    mrc_envelope outer = envelope_from(forged_peer);
    outer.encapsulated = true;
    outer.outer_dest = outer.dest;
    const Frame write = transport_of(target.header(MRC_OP_WRITE_ONLY, 64), filled(64));
    const uint64_t received = wire.count("data_received");

    const Frame once = seal(write, outer);
    Frame twice(once.begin(), once.begin() + MRC_IPV6_SIZE);
    twice[5] += MRC_IPV6_SIZE;
    twice.insert(twice.end(), once.begin(), once.end());
    wire.expect_dropped(twice, "rx_bad_nesting");
    for (const Frame& inside : {seal(write), once})
        wire.expect_dropped(seal(transport_of(target.header(MRC_OP_IP), inside)), "rx_bad_nesting");

    expect_no_completion(target.receive_cq);
    CHECK(wire.count("data_received") == received);
    expect_untouched(target.memory.bytes());
    wire.forger.send(once);
    expect_eventually([&] { return target.memory.load(margin) != 0; });
}

TEST_CASE("A request beyond its rights or its own lengths draws a NAK", "[packets]")
{
    struct Request {
        uint8_t opcode;
        int64_t shift; // of the address
        uint32_t length;
        size_t payload;
        uint8_t syndrome;
        uint32_t key_error = 0;
    };
    constexpr uint8_t access = MRC_SYNDROME_ACCESS_ERROR;
    constexpr uint8_t invalid = MRC_SYNDROME_INVALID_REQUEST;
    Wire wire;
    const Target target(wire.device);
    const auto to_top = -static_cast<int64_t>(target.memory.remote(margin).address) - 8;

    for (const Request& request : std::vector<Request>{
             {MRC_OP_WRITE_ONLY, 0, 64, 64, access, 1},
             {MRC_OP_WRITE_ONLY, 0, 64, 64, access, 0x100},
             {MRC_OP_WRITE_ONLY, -1, 64, 64, access},
             {MRC_OP_WRITE_ONLY, open_size - 63, 64, 64, access},
             {MRC_OP_WRITE_ONLY, to_top, 64, 64, access},
             {MRC_OP_WRITE_FIRST, 0, UINT32_MAX, mtu, access},
             {MRC_OP_WRITE_ONLY, open_size - 8, 8, 64, invalid},
             {MRC_OP_WRITE_ONLY, 0, 65, 64, invalid},
             {MRC_OP_WRITE_ONLY, 0, mtu + 4, mtu + 4, invalid},
             {MRC_OP_WRITE_FIRST, 0, 2 * mtu, mtu - 4, invalid},
             {MRC_OP_WRITE_MIDDLE, 0, 3 * mtu, mtu, invalid},
             {MRC_OP_SEND_LAST, 0, 0, 64, invalid},
             {MRC_OP_READ, 0, 64, 0, access, 1},
             {MRC_OP_READ, 1, open_size, 0, access},
             {MRC_OP_READ, 0, UINT32_MAX, 0, invalid},
             {MRC_OP_FETCH_ADD, open_size, 0, 0, access},
             {MRC_OP_COMPARE_SWAP, 4, 0, 0, invalid},
         }) {
        CAPTURE(+request.opcode, request.shift, request.length, request.payload);
        mrc_header header = target.header(request.opcode, request.length);
        header.data.address += request.shift;
        header.data.key ^= request.key_error;
        header.data.operand = 1;
        wire.forger.send(seal(transport_of(header, filled(request.payload))));

        const mrc_header answer = wire.forger.await(MRC_OP_ACK).header;
        CHECK(+answer.ack.syndrome == +request.syndrome);
        CHECK(answer.psn == first_psn);
        CHECK(target.qp.state() == IBV_QPS_ERR);
        expect_untouched(target.memory.bytes());
        target.reconnect();
    }
    expect_sound_write_lands(wire, target);
}

TEST_CASE("A packet from the PSNs' last time round is known by its message number", "[packets]")
{
    Wire wire;
    const Target target(wire.device);
    expect_sound_write_lands(wire, target);
    mrc_header header = target.header(MRC_OP_WRITE_ONLY, 64);
    header.psn++;
    header.data.address += mtu;
    header.data.msn = 0xc000;
    wire.expect_dropped(seal(transport_of(header, filled(64))), "rx_outside_window");
    expect_untouched(target.memory.bytes(margin + mtu, 64));
    header.data.msn = 1;
    wire.forger.send(seal(transport_of(header, filled(64))));
    expect_eventually([&] { return target.memory.load(margin + mtu) != 0; });
}

TEST_CASE("Feedback for a PSN that was never sent changes nothing", "[packets]")
{
    Wire wire;
    const Target target(wire.device);
    target.qp.post(Work::write(1, {target.memory.sge(0, 8)}, {}));
    const auto feedback = [&](uint8_t opcode, uint32_t psn, uint8_t code) {
        mrc_header header = target.header(opcode);
        header.psn = psn;
        if (opcode == MRC_OP_ACK)
            header.ack = {.msn = 1, .syndrome = code};
        else if (opcode == MRC_OP_NACK || opcode == MRC_OP_REPLY_NACK)
            header.nack = {.entropy = 0, .psn = psn, .udp_length = 0, .reason = code};
        else
            header.sack.cumulative_psn = psn;
        return seal(transport_of(header));
    };

    for (const uint32_t psn : {first_psn + 1, first_psn + 0x7ffff0}) {
        for (const Frame& frame :
             {feedback(MRC_OP_ACK, psn, MRC_SYNDROME_ACK),
              feedback(MRC_OP_ACK, psn, MRC_SYNDROME_ACCESS_ERROR),
              feedback(MRC_OP_ACK, psn, MRC_SYNDROME_RNR),
              feedback(MRC_OP_NACK, psn, MRC_NACK_UNEXPECTED),
              feedback(MRC_OP_REPLY_NACK, psn, MRC_NACK_UNEXPECTED), feedback(MRC_OP_SACK, psn, 0),
              feedback(MRC_OP_REPLY_SACK, psn, 0)})
            wire.expect_dropped(frame, "rx_bad_feedback");
    }
    expect_no_completion(target.send_cq);
    wire.forger.send(feedback(MRC_OP_ACK, first_psn, MRC_SYNDROME_ACK));
    expect_completion(target.send_cq, 1);
}

// Near enough to a sound packet to get past the first checks.
Frame random_packet(std::mt19937& random, const Target& target)
{
    constexpr std::array<size_t, 6> sizes{0, 1, 8, mtu - 1, mtu, mtu + 1};
    const uint8_t opcode = MRC_OP_SEND_FIRST + random() % 32;
    const uint32_t traits = mrc_opcode_traits(opcode);
    const size_t size = (traits & MRC_HAS_PAYLOAD) != 0 ? sizes.at(random() % sizes.size()) : 0;
    mrc_header header = target.header(opcode, random() % 2 == 0 ? size : random() % (4 * mtu));
    header.psn += random() % 4;
    if ((traits & MRC_IS_SEQUENCED) != 0)
        header.data.address += random() % (open_size + 2 * mtu) / 8 * 8 - mtu;
    Frame transport = transport_of(header, filled(size));
    for (unsigned changes = random() % 4; changes > 0; changes--)
        transport[8 + random() % (mrc_header_size(&header) - 8)] = random();
    return seal(transport);
}

TEST_CASE("Random packets from a peer touch nothing outside its region", "[packets]")
{
    std::mt19937 random(test_seed());
    Wire wire;
    const Target target(wire.device);
    const ibv_sge inside{target.memory.remote(margin).address, 3 * mtu, target.open->lkey};
    const uint64_t received = wire.count("data_received");

    for (int connection = 0; connection < 300; connection++) {
        target.reconnect();
        target.qp.post_receive(1, {inside});
        target.qp.post({Work::read(2, {inside}, {}), Work::write(3, {inside}, {})});
        for (int packet = 0; packet < 50 && target.qp.state() != IBV_QPS_ERR; packet++)
            wire.forger.send(random_packet(random, target));
        while (target.send_cq.poll() || target.receive_cq.poll()) {
        }
    }
    CHECK(wire.count("data_received") > received + 300);
    target.expect_margins_untouched();
}

TEST_CASE("Datagrams that are not MADs use up none of QP1's receives", "[packets]")
{
    constexpr size_t mad_size = 256;
    constexpr int more_than_its_receives = 600;
    Wire wire;
    mrc_header header{};
    header.opcode = MRC_OP_DATAGRAM;
    header.dest_qpn = 1;
    header.data.key = 0x80010000;
    header.data.source_qpn = 1;
    Frame mad(mad_size);
    wire.expect_dropped(seal(transport_of(header, mad)), "rx_malformed");
    mad[0] = 1; // the version
    Frame too_long = mad;
    too_long.resize(2 * mad_size);
    for (int sent = 0; sent < more_than_its_receives; sent++)
        wire.forger.send(seal(transport_of(header, too_long)));

    const uint64_t received = wire.count("datagrams_received");
    wire.forger.send(seal(transport_of(header, mad)));
    expect_eventually([&] { return wire.count("datagrams_received") == received + 1; });
}

TEST_CASE("A stranger's probes leave no state, and draw few and short answers", "[packets]")
{
    constexpr uint64_t answers_per_second = 8192;
    constexpr uint64_t flood = 3 * answers_per_second;
    Wire wire;
    mrc_header header{};
    header.opcode = MRC_OP_ENDPOINT_REQUEST;
    header.dest_qpn = MRC_ENDPOINT_QPN;
    header.endpoint.op = MRC_ENDPOINT_PROBE;
    for (const char* source : {"ff02::1", "::", "::1", "::ffff:10.0.1.1"})
        wire.expect_dropped(seal(transport_of(header), envelope_from(source)), "rx_wrong_source");

    const mrc_envelope envelope = envelope_from(forged_stranger);
    wire.forger.send(seal(transport_of(header, Frame(4 * KiB)), envelope));
    CHECK(wire.forger.await(MRC_OP_ENDPOINT_RESPONSE).size == MRC_MAX_HEADER_SIZE + MRC_ICRC_SIZE);

    const Frame probe = seal(transport_of(header), envelope);
    const uint64_t refused_before = wire.count("rx_no_answer");
    const auto start = Clock::now();
    for (uint64_t sent = 0; sent < flood; sent++)
        wire.forger.send(probe);
    const uint64_t answered = flood - (wire.count("rx_no_answer") - refused_before);
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(Clock::now() - start).count();
    CHECK(answered >= answers_per_second - 1);
    CHECK(answered <= answers_per_second * (seconds + 1));
    for (const Path& path : wire.control.paths())
        REQUIRE(to_string(path.peer) != forged_stranger);
}

TEST_CASE("Early packets to many queue pairs stay within the device's budget", "[packets]")
{
    constexpr size_t size = 8 * KiB;
    const auto budget = static_cast<size_t>(number_in("/proc/meminfo", "MemTotal:")) * KiB / 16;
    Wire wire;
    const uint64_t held_before = wire.count("held");
    const uint64_t nacks_before = wire.count("nacks_sent");
    std::deque<Target> targets;
    const auto flood_one_more = [&] {
        mrc_header header = targets.emplace_back(wire.device).header(MRC_OP_SEND_ONLY);
        header.ack_request = false;
        const Frame payload(size);
        for (uint32_t ahead = 1; ahead < MRC_WINDOW_PACKETS; ahead++) {
            header.psn = first_psn + ahead;
            wire.forger.send(seal(transport_of(header, payload)));
        }
    };

    while (wire.count("nacks_sent") == nacks_before) {
        REQUIRE((wire.count("held") - held_before) * size <= budget);
        flood_one_more();
    }
    const uint64_t held = wire.count("held") - held_before;
    CHECK(held * size <= budget);
    CHECK(held * size >= budget / 4);

    const Target latecomer(wire.device);
    expect_sound_write_lands(wire, latecomer);
    targets.clear();
    flood_one_more();
    CHECK(wire.count("held") == held_before + held + MRC_WINDOW_PACKETS - 1);
}

} // namespace
} // namespace mrc::verbs
