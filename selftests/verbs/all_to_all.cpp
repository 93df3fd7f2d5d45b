// SPDX-License-Identifier: GPL-2.0
// mrc-all-to-all DEVICE...: each writes 32 KiB to every other, all at once. It checks the data, and
// prints as JSON how long the writes took and how many failed.
#include "layer/queue_pair.hpp"

#include <algorithm>
#include <deque>
#include <iostream>

namespace {

using namespace mrc::verbs;
using namespace std::chrono_literals;

constexpr size_t write_bytes = size_t{32} * 1024;

// The timeout is perftest's: 67 ms, and so half a second with its retries. But the lab's one
// processor takes longer than that over the packets of more than 16 hosts, which get NCCL's.
QpOptions options_among(size_t hosts)
{
    const uint8_t timeout = hosts > 16 ? 20 : 14;
    return {.send_depth = 1, .receive_depth = 1, .sges = 1, .timeout = timeout};
}

struct Host {
    Host(const std::string& name, size_t hosts)
        : device(name), cq(device, static_cast<int>(hosts)), source(device, write_bytes),
          target(device, hosts * write_bytes)
    {
        for (size_t peer = 0; peer < hosts; peer++)
            qps.emplace_back(device, cq.get(), cq.get(), options_among(hosts));
    }

    Device device;
    CompletionQueue cq;
    Region source;
    Region target;             // a part for each writer
    std::deque<QueuePair> qps; // by peer
};

// Each host starts with its next neighbour, as collective libraries do.
void post_writes(const std::deque<Host>& hosts)
{
    for (size_t step = 1; step < hosts.size(); step++)
        for (size_t from = 0; from < hosts.size(); from++) {
            const size_t to = (from + step) % hosts.size();
            hosts[from].qps[to].post(Work::write(to, {hosts[from].source.sge()},
                                                 hosts[to].target.remote(from * write_bytes)));
        }
}

size_t await_failures(const std::deque<Host>& hosts)
{
    size_t failed = 0;
    for (const Host& host : hosts)
        for (size_t left = hosts.size() - 1; left > 0; left--) {
            const auto completion = host.cq.sleep_for(60s);
            if (!completion)
                throw std::runtime_error("a write of " + host.device.name() + " did not complete");
            failed += completion->status != IBV_WC_SUCCESS ? 1 : 0;
        }
    return failed;
}

size_t count_wrong(const std::deque<Host>& hosts)
{
    size_t wrong = 0;
    for (size_t from = 0; from < hosts.size(); from++)
        for (size_t to = 0; to < hosts.size(); to++)
            if (to != from &&
                !std::ranges::equal(hosts[from].source.bytes(),
                                    hosts[to].target.bytes(from * write_bytes, write_bytes)))
                wrong++;
    return wrong;
}

} // namespace

int main(int argc, char** argv)
try {
    const std::vector<std::string> names(argv + 1, argv + argc);
    if (names.size() < 2)
        throw std::runtime_error("name at least two devices");
    std::deque<Host> hosts;
    for (const std::string& name : names)
        fill(hosts.emplace_back(name, names.size()).source.bytes(), hosts.size());
    for (size_t one = 0; one < hosts.size(); one++)
        for (size_t other = 0; other < one; other++)
            connect(hosts[one].qps[other], hosts[other].qps[one]);

    const auto start = Clock::now();
    post_writes(hosts);
    const size_t failed = await_failures(hosts);
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    const size_t wrong = count_wrong(hosts);
    std::cout << R"({"seconds": )" << elapsed.count() << R"(, "failed_completions": )" << failed
              << R"(, "wrong_writes": )" << wrong << "}\n";
    return failed + wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << "mrc-all-to-all: " << error.what() << '\n';
    return 2;
}
