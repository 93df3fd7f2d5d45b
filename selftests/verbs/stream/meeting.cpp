// SPDX-License-Identifier: GPL-2.0
#include "meeting.hpp"

#include <fstream>
#include <thread>

namespace mrc::stream {

using namespace std::chrono_literals;

void leave_card(const std::filesystem::path& file, const Card& card)
{
    // The other side must never see half of it.
    const auto draft = file.string() + ".draft";
    std::ofstream out(draft, std::ios::binary);
    out.write(reinterpret_cast<const char*>(&card.memory), sizeof card.memory);
    out.write(reinterpret_cast<const char*>(card.qps.data()),
              std::ssize(std::as_bytes(std::span(card.qps))));
    out.close();
    if (!out)
        throw std::runtime_error("cannot write " + draft);
    std::filesystem::rename(draft, file);
}

Card await_card(const std::filesystem::path& file, size_t qps)
{
    const auto deadline = verbs::Clock::now() + 60s;
    while (!std::filesystem::exists(file) && verbs::Clock::now() < deadline)
        std::this_thread::sleep_for(20ms);

    Card card{.memory = {}, .qps = std::vector<verbs::QpAddress>(qps)};
    std::ifstream in(file, std::ios::binary);
    in.read(reinterpret_cast<char*>(&card.memory), sizeof card.memory);
    in.read(reinterpret_cast<char*>(card.qps.data()),
            std::ssize(std::as_bytes(std::span(card.qps))));
    if (!in)
        throw std::runtime_error("the other side did not write " + file.string() + " for " +
                                 std::to_string(qps) + " queue pairs");
    return card;
}

} // namespace mrc::stream
