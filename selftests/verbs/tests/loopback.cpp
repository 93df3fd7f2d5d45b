// SPDX-License-Identifier: GPL-2.0
// A queue pair that is its own peer. Two on one device are any other test, given one host twice.
#include "fixture.hpp"

namespace mrc::verbs {
namespace {

TEST_CASE("A queue pair connected to itself does every operation", "[loopback]")
{
    const Hosts hosts;
    const End end(hosts.first);
    const Region& memory = end.memory;
    end.qp.connect(end.qp.address());
    fill_anew(memory.bytes(0, piece));
    end.qp.post_receive(9, {memory.sge(2 * piece, piece)});
    end.qp.post({Work::write(1, {memory.sge(0, piece)}, memory.remote(piece)),
                 Work::send(2, {memory.sge(0, piece)}),
                 Work::read(3, {memory.sge(3 * piece, piece)}, memory.remote()),
                 Work::fetch_add(4, memory.sge(5 * piece, 8), memory.remote(4 * piece), 7)});
    for (uint64_t id = 1; id <= 4; id++)
        expect_completion(end.send_cq, id);
    expect_receive(end.receive_cq, 9, piece);
    for (const size_t copy : {piece, 2 * piece, 3 * piece})
        expect_same(memory.bytes(copy, piece), memory.bytes(0, piece));
    CHECK(memory.load(4 * piece) == 7);
}

} // namespace
} // namespace mrc::verbs
