// SPDX-License-Identifier: GPL-2.0
// The queue pair at each end of `mrcctl test`.
#pragma once

#include <mrc/doctor.hpp>

#include <infiniband/verbs.h>

#include <memory>

namespace mrcctl {

/// What one end must know of the other.
struct TestCard {
    std::uint32_t number = 0;
    std::uint32_t mtu = 0; ///< an ibv_mtu
    std::uint32_t key = 0;
    std::uint64_t buffer = 0;
};

/// Failures throw Error.
class TestQp {
public:
    explicit TestQp(const mrc::Usage& usage);

    [[nodiscard]] TestCard card() const;
    void connect(const mrc::Address& peer, const TestCard& theirs);

    /// The round trips of small writes, one at a time, from shortest to longest.
    std::vector<std::uint64_t> time_writes_ns();
    /// Streams large writes, reads the last of them back, and returns the bits a second.
    double stream(std::chrono::microseconds time);

private:
    template <typename T>
    using Owned = std::unique_ptr<T, int (*)(T*)>;

    void post(ibv_wr_opcode opcode, std::size_t from, std::size_t to, std::uint32_t size);
    bool poll();
    void await();

    std::uint32_t gid_index_;
    TestCard theirs_;
    std::vector<std::uint64_t> words_; ///< what is written, and after it what is read back
    Owned<ibv_context> context_;
    Owned<ibv_pd> pd_;
    Owned<ibv_mr> mr_;
    Owned<ibv_comp_channel> channel_;
    Owned<ibv_cq> cq_;
    Owned<ibv_qp> qp_;
};

} // namespace mrcctl
