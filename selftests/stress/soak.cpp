// SPDX-License-Identifier: GPL-2.0
// The traffic of scenarios/soak.sh: connections between every two hosts, replaced when done.
#include "steered.hpp"
#include "tests/flow.hpp"
#include "tests/lab.hpp"
#include "tests/window.hpp"

#include <deque>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

namespace mrc::verbs {
namespace {

// Binding, and both kinds of invalidation, which a flow does not have.
void use_window(const Link& link)
{
    const auto& [a, b] = link.ends();
    Window window(b, IBV_MW_TYPE_2, piece);
    window.bind(window.range(0, piece));
    b.qp.post_receive(1, {});
    a.qp.post({Work::write(2, {a.memory.sge(0, piece)}, window.remote(0)),
               Work::send(3, {}).with_invalidate(window.key)});
    REQUIRE(expect_receive(b.receive_cq, 1, 0).invalidated_rkey == window.key);
    expect_same(window.region.bytes(), a.memory.bytes(0, piece));
    expect_completion(a.send_cq, 2);
    expect_completion(a.send_cq, 3);
    window.bind(window.range(0, piece));
    b.qp.post(Work::local_invalidate(4, window.key));
    expect_completion(b.send_cq, 4);
}

// The smallest planes of the schedule carry this MTU.
void use_unreliable_connection(const Device& from, const Device& to)
{
    const Link link(from, to, {.type = IBV_QPT_UC, .mtu = IBV_MTU_1024});
    expect_working(link.a, link.b);
}

// A datagram may be lost, so it is sent until one arrives. That one must be whole.
void use_datagrams(const Device& from, const Device& to, bool with_immediate)
{
    constexpr size_t size = 1000;
    constexpr QpOptions options{.type = IBV_QPT_UD};
    const Link link(from, to, options, 4 * KiB);
    const auto path = address_handle(from.pd(), from, to);
    Work work = link.send(1, 0, size).to(path.get(), link.b.qp.number(), options.qkey);
    if (with_immediate)
        work.with_immediate(7);
    link.b.qp.post_receive(
        2, {link.b.memory.sge(2 * KiB, sizeof(ibv_grh)), link.b.memory.sge(0, size)});

    std::optional<ibv_wc> received;
    expect_eventually([&] {
        link.a.qp.post(work);
        expect_completion(link.a.send_cq, 1);
        received = link.b.receive_cq.poll_for(quiet_time);
        return received.has_value();
    });
    REQUIRE(received->status == IBV_WC_SUCCESS);
    REQUIRE(immediate_of(*received).has_value() == with_immediate);
    link.expect_arrived(0, size);
}

QpOptions random_options(std::mt19937& random)
{
    QpOptions options = flow_options;
    if (random() % 2 == 0)
        options.mtu = random() % 2 == 0 ? IBV_MTU_512 : IBV_MTU_1024;
    options.first_psn = 0xffffff - random() % 1024;
    options.reads = 1 + random() % 16;
    return options;
}

class Connection {
public:
    Connection(const Device& from, const Device& to, std::mt19937& random)
        : link_(from, to, random_options(random), piece),
          forth_(link_.a, link_.b, random(), Kind::compare_swap, full_access),
          back_(link_.b, link_.a, random(), Kind::compare_swap,
                full_access | IBV_ACCESS_RELAXED_ORDERING),
          abandon_at_(random() % 8 == 0 ? random() % 400 : SIZE_MAX)
    {
    }

    // False once it is done. One in eight ends early, with its requests in flight.
    bool step()
    {
        const size_t before = progress();
        forth_.step();
        back_.step();
        // The other lanes may take long between two steps, and nothing is posted meanwhile.
        if (progress() != before || !stalled_)
            stalled_since_ = Clock::now();
        stalled_ = progress() == before;
        REQUIRE(Clock::now() - stalled_since_ < patience);
        if (!forth_.done() || !back_.done())
            return progress() < abandon_at_;
        forth_.expect_final_memory();
        back_.expect_final_memory();
        use_window(link_);
        return false;
    }

private:
    size_t progress() const { return forth_.progress() + back_.progress(); }

    Link link_;
    Flow forth_;
    Flow back_;
    size_t abandon_at_;
    bool stalled_ = false;
    Clock::time_point stalled_since_;
};

struct Lane {
    Lane(const Device& from, const Device& to) : from(from), to(to) {}

    void reconnect(std::mt19937& random)
    {
        const auto connect = [&] { connection.emplace(from, to, random); };
        // A port's MTU may shrink between asking for it and connecting, which is then refused.
        const int error = error_of(connect);
        if (error != 0) {
            REQUIRE(error == EINVAL);
            connect();
        }
    }

    const Device& from;
    const Device& to;
    std::optional<Connection> connection{};
};

TEST_CASE("Traffic of every kind between all hosts, until told to stop", "[soak]")
{
    std::mt19937 random(test_seed());
    std::deque<Device> devices;
    std::deque<Lane> lanes;
    for (const char* family : {"MRC_SOAK_IPV6_DEVICES", "MRC_SOAK_IPV4_DEVICES"}) {
        const size_t first = devices.size();
        std::istringstream names(environment(family));
        for (std::string name; names >> name;) {
            const Device& added = devices.emplace_back(name);
            for (size_t other = first; other + 1 < devices.size(); other++)
                lanes.emplace_back(devices[other], added).reconnect(random);
        }
    }

    SteeredWrites steered(devices.at(0).name(), devices.at(1).name());

    // A byte for each connection that has ended lets the schedule wait for progress.
    std::ofstream ended(environment("MRC_SOAK_PROGRESS"));
    const std::filesystem::path stop = environment("MRC_SOAK_STOP");
    while (!exists(stop)) {
        for (Lane& lane : lanes) {
            CAPTURE(lane.from.name(), lane.to.name());
            if (lane.connection->step())
                continue;
            ended << '.' << std::flush;
            if (random() % 4 == 0)
                use_unreliable_connection(lane.from, lane.to);
            if (random() % 4 == 0)
                use_datagrams(lane.from, lane.to, random() % 2 == 0);
            lane.reconnect(random);
        }
        steered.step(random);
        std::this_thread::sleep_for(Milliseconds(1));
    }
    CHECK(steered.batches() > 1);
}

TEST_CASE("With no path requests fail, and with one path new connections work", "[blackout]")
{
    constexpr QpOptions options{.timeout = 17, .retries = 3};
    constexpr std::chrono::nanoseconds budget((options.retries + 1) * (4096LL << options.timeout));
    const Pair pair(options);
    expect_working(pair.a, pair.b);
    const Fault blackout("each_plane silence_plane", "each_plane mend_plane");
    const auto start = Clock::now();
    pair.a.qp.post({pair.write(1, 0, piece), pair.write(2, 0, piece)});
    expect_completion(pair.a.send_cq, 1, IBV_WC_RETRY_EXC_ERR);
    const auto waited = Clock::now() - start;
    CHECK(waited >= budget);
    CHECK(waited < 2 * budget);
    expect_flushed(pair.a.send_cq, 2, 2);

    const std::string plane = "$((" + std::to_string(test_seed()) + " % PLANES))";
    const Fault one_plane_back("mend_plane " + plane, "silence_plane " + plane);
    const Link link(pair.first, pair.second);
    expect_working(link.a, link.b);
    expect_working(link.b, link.a);
}

} // namespace
} // namespace mrc::verbs
