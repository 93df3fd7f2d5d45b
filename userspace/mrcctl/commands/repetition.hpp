// SPDX-License-Identifier: GPL-2.0
// The keywords of commands that go on by themselves.
#pragma once

#include "text/arguments.hpp"
#include "text/units.hpp"

#include <mrc/error.hpp>

#include <chrono>

namespace mrcctl {

inline std::chrono::microseconds parse_duration(std::string_view text)
{
    const std::uint32_t time_us = mrc::text::parse_time_us(text);
    if (time_us == 0)
        throw mrc::InvalidInput("it cannot be zero");
    return std::chrono::microseconds(time_us);
}

/// How many more times to do something. By default there is no end.
class Repetition {
public:
    mrc::text::Keyword keyword(std::string_view name)
    {
        return mrc::text::keyword(name, left_, mrc::text::parse_number);
    }

    [[nodiscard]] bool is_over() const { return left_ == 0U; }
    void count()
    {
        if (left_ && *left_ != 0)
            --*left_;
    }

private:
    std::optional<std::uint32_t> left_;
};

} // namespace mrcctl
