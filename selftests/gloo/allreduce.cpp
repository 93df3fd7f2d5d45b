// SPDX-License-Identifier: GPL-2.0
// mrc-gloo-allreduce RANK RANKS DEVICE GID_INDEX FOLDER: sums over Gloo's ring, and checks every
// element, until FOLDER has a file named "stop". The ranks meet there too. It prints each round.
#include <gloo/allreduce_ring.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/file_store.h>
#include <gloo/transport/ibverbs/device.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace {

constexpr size_t elements = size_t{64} * 1024;

int value_of(int rank, int round, size_t index)
{
    return (rank + 1) * (round + static_cast<int>(index % 1000));
}

// The first element counts the ranks that want to stop, so that all do so in the same round.
[[noreturn]] void reduce_until_stopped(const std::shared_ptr<gloo::Context>& context,
                                       gloo::rendezvous::Store& store, const std::string& folder)
{
    std::vector<int> data(elements);
    gloo::AllreduceRing<int> ring(context, {data.data()}, static_cast<int>(elements));
    const int ranks = context->size;
    for (int round = 0; data[0] == 0; round++) {
        for (size_t index = 1; index < elements; index++)
            data[index] = value_of(context->rank, round, index);
        data[0] = std::filesystem::exists(folder + "/stop") ? 1 : 0;
        ring.run();
        for (size_t index = 1; index < elements; index++)
            if (data[index] != ranks * (ranks + 1) / 2 * value_of(0, round, index))
                throw std::runtime_error("a wrong sum in round " + std::to_string(round));
        std::cout << round << '\n' << std::flush;
    }
    // The ring does not wait for its last send, and its destructor aborts if that is incomplete.
    store.set("done" + std::to_string(context->rank), {'1'});
    for (int rank = 0; rank < ranks; rank++)
        store.wait({"done" + std::to_string(rank)}, context->getTimeout());
    std::quick_exit(0);
}

} // namespace

int main(int argc, char** argv)
try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() != 5)
        throw std::runtime_error("give RANK RANKS DEVICE GID_INDEX FOLDER");
    auto device = gloo::transport::ibverbs::CreateDevice({words[2], 1, std::stoi(words[3])});
    const auto context =
        std::make_shared<gloo::rendezvous::Context>(std::stoi(words[0]), std::stoi(words[1]));
    gloo::rendezvous::FileStore store(words[4]);
    context->setTimeout(std::chrono::minutes(2));
    context->connectFullMesh(store, device);
    reduce_until_stopped(context, store, words[4]);
} catch (const std::exception& error) {
    std::cerr << "mrc-gloo-allreduce: " << error.what() << '\n';
    return 1;
}
