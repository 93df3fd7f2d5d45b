// SPDX-License-Identifier: GPL-2.0
// How a writer and a target on different machines learn of each other: by files in a shared folder.
#pragma once

#include "layer/queue_pair.hpp"

#include <filesystem>
#include <vector>

namespace mrc::stream {

// What one side must know of the other.
struct Card {
    verbs::Remote memory;
    std::vector<verbs::QpAddress> qps;
};

void leave_card(const std::filesystem::path& file, const Card& card);

// Throws if none with that many queue pairs is there within a minute.
Card await_card(const std::filesystem::path& file, size_t qps);

} // namespace mrc::stream
