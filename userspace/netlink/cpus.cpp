// SPDX-License-Identifier: GPL-2.0
#include "limits.hpp"

#include <mrc/cpus.hpp>
#include <mrc/error.hpp>

#include <fmt/core.h>

#include <charconv>

namespace mrc {
namespace {

constexpr std::uint32_t word_bits = 32;

std::uint32_t parse_cpu(std::string_view word, std::string_view list)
{
    if (word.empty() || word.find_first_not_of("0123456789") != std::string_view::npos)
        throw InvalidInput(fmt::format("'{}' is not a list of CPUs, such as 0-3,8", list));
    std::uint32_t cpu = 0;
    if (std::from_chars(word.begin(), word.end(), cpu).ec != std::errc{} || cpu >= max_cpus)
        throw InvalidInput(
            fmt::format("there is no CPU {}: Linux numbers them from 0 to {}", word, max_cpus - 1));
    return cpu;
}

} // namespace

CpuSet CpuSet::parse(std::string_view list)
{
    if (list.empty())
        throw InvalidInput("the list of CPUs is empty");
    CpuSet cpus;
    for (std::size_t start = 0; start <= list.size();) {
        const std::string_view range = list.substr(start, list.find(',', start) - start);
        const std::size_t dash = range.find('-');
        const std::uint32_t first = parse_cpu(range.substr(0, dash), list);
        const std::uint32_t last =
            dash == std::string_view::npos ? first : parse_cpu(range.substr(dash + 1), list);
        if (last < first)
            throw InvalidInput(
                fmt::format("the range {} runs backwards: write {}-{}", range, last, first));
        for (std::uint32_t cpu = first; cpu <= last; ++cpu)
            cpus.numbers.insert(cpus.numbers.end(), cpu);
        start += range.size() + 1;
    }
    return cpus;
}

CpuSet CpuSet::from_mask(const std::vector<std::uint32_t>& mask)
{
    CpuSet cpus;
    for (std::uint32_t cpu = 0; cpu < mask.size() * word_bits; ++cpu)
        if (mask[cpu / word_bits] >> cpu % word_bits & 1)
            cpus.numbers.insert(cpu);
    return cpus;
}

std::vector<std::uint32_t> CpuSet::mask() const
{
    std::vector<std::uint32_t> words;
    for (const std::uint32_t cpu : numbers) {
        words.resize(within("a CPU's number", cpu, 0, max_cpus - 1) / word_bits + 1);
        words.back() |= 1U << cpu % word_bits;
    }
    return words;
}

CpuSet CpuSet::operator&(const CpuSet& other) const
{
    return *this - (*this - other);
}

CpuSet CpuSet::operator-(const CpuSet& other) const
{
    CpuSet rest = *this;
    std::erase_if(rest.numbers, [&](std::uint32_t cpu) { return other.numbers.contains(cpu); });
    return rest;
}

std::string to_string(const CpuSet& cpus)
{
    std::string list;
    for (const std::uint32_t cpu : cpus.numbers) {
        if (!cpus.numbers.contains(cpu - 1))
            list += fmt::format(",{}", cpu);
        else if (!cpus.numbers.contains(cpu + 1))
            list += fmt::format("-{}", cpu);
    }
    return list.erase(0, 1);
}

} // namespace mrc
