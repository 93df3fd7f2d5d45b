// SPDX-License-Identifier: GPL-2.0
#include <mrc/objects.hpp>
#include <mrc_netlink.h>

#include <numeric>

namespace mrc {

std::uint64_t value_of(const Counters& counters, std::string_view name)
{
    for (const Counter& counter : counters)
        if (counter.name == name)
            return counter.value;
    return 0;
}

bool counts_drops(const Counter& counter)
{
    for (const char* start : {"rx_bad_", "rx_malformed", "rx_no_", "rx_outside_", "rx_wrong_"})
        if (counter.name.starts_with(start))
            return true;
    return false;
}

std::uint64_t RttHistogram::bound_ns(std::size_t bucket)
{
    return std::uint64_t{MRC_RTT_FIRST_BOUND_NS} << bucket;
}

std::uint64_t RttHistogram::count() const
{
    return std::accumulate(buckets.begin(), buckets.end(), std::uint64_t{0});
}

std::optional<std::uint64_t> RttHistogram::quantile_ns(double quantile) const
{
    const double wanted = quantile * static_cast<double>(count());
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < buckets.size(); ++bucket) {
        seen += buckets[bucket];
        if (seen != 0 && static_cast<double>(seen) >= wanted)
            return bound_ns(bucket);
    }
    return std::nullopt;
}

RttHistogram& RttHistogram::operator+=(const RttHistogram& other)
{
    buckets.resize(std::max(buckets.size(), other.buckets.size()));
    for (std::size_t bucket = 0; bucket < other.buckets.size(); ++bucket)
        buckets[bucket] += other.buckets[bucket];
    sum_ns += other.sum_ns;
    return *this;
}

} // namespace mrc
