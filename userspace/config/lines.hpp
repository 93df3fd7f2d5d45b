// SPDX-License-Identifier: GPL-2.0
// From a file's bytes to numbered lines of words.
#pragma once

#include <mrc/error.hpp>

#include <iosfwd>
#include <vector>

namespace mrc::config {

struct Line {
    std::size_t number = 0;
    std::vector<std::string> words;
};

/// Leaves out comments and blank lines.
std::vector<Line> read_lines(std::istream& file);

/// The reason, with the line in front unless that is 0.
std::string at_line(std::size_t line, const std::string& reason);

/// Runs `action`, and adds the line to any complaint about the input.
template <typename Action>
void blame_line(std::size_t line, Action action)
{
    try {
        action();
    } catch (const InvalidInput& error) {
        throw InvalidInput(at_line(line, error.what()));
    }
}

} // namespace mrc::config
