// SPDX-License-Identifier: GPL-2.0
// What C++23 has as std::ranges::contains.
#pragma once

#include <algorithm>
#include <vector>

namespace mrc {

template <typename T>
bool contains(const std::vector<T>& all, const T& one)
{
    return std::find(all.begin(), all.end(), one) != all.end();
}

} // namespace mrc
