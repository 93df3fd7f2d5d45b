// SPDX-License-Identifier: GPL-2.0
#include "lines.hpp"

#include "text/choose.hpp"

#include <mrc/config.hpp>

#include <fmt/core.h>

#include <istream>

namespace mrc::config {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view no_break_space = "\xc2\xa0";
constexpr std::size_t max_line_bytes = 4096;

std::string read_bytes(std::istream& file)
{
    std::string bytes;
    std::vector<char> block(1 << 16);
    while (file) {
        file.read(block.data(), std::ssize(block));
        bytes.append(block.data(), static_cast<std::size_t>(file.gcount()));
        if (bytes.size() > max_config_bytes)
            throw InvalidInput(
                fmt::format("a configuration may be at most {} MiB long", max_config_bytes >> 20));
    }
    if (file.bad())
        throw InvalidInput("the file cannot be read");
    if (bytes.find('\0') != std::string::npos)
        throw InvalidInput("the file is UTF-16 or not text: save it as UTF-8");
    return bytes;
}

/// The length of the separator that `text` begins with, or 0.
std::size_t separator_length(std::string_view text)
{
    // Files that were joined have a mark in the middle, and text from a web page has those spaces.
    for (const std::string_view separator : {byte_order_mark, no_break_space})
        if (text.starts_with(separator))
            return separator.size();
    return text.front() == ' ' || text.front() == '\t' || text.front() == '\f' ? 1 : 0;
}

/// An interface's name may hold a '#', and follows these statements.
bool is_name_due(const std::vector<std::string>& words, bool in_word)
{
    return words.size() == (in_word ? 2 : 1) &&
           (text::same_word(words[0], "dev") || text::same_word(words[0], "plane") ||
            text::same_word(words[0], "port"));
}

std::vector<std::string> words_of(std::string_view text)
{
    std::vector<std::string> words;
    bool in_word = false;
    while (!text.empty() && (text.front() != '#' || is_name_due(words, in_word))) {
        const std::size_t gap = separator_length(text);
        if (gap == 0 && !in_word)
            words.emplace_back();
        in_word = gap == 0;
        if (in_word)
            words.back() += text.front();
        text.remove_prefix(in_word ? 1 : gap);
    }
    return words;
}

} // namespace

std::vector<Line> read_lines(std::istream& file)
{
    const std::string bytes = read_bytes(file);
    std::vector<Line> lines;
    std::string_view rest = bytes;
    for (std::size_t number = 1; !rest.empty(); ++number) {
        const std::string_view text = rest.substr(0, rest.find_first_of("\r\n"));
        if (text.size() > max_line_bytes)
            throw InvalidInput(
                at_line(number, fmt::format("a line may be at most {} bytes", max_line_bytes)));
        if (auto words = words_of(text); !words.empty())
            lines.push_back({number, std::move(words)});
        rest.remove_prefix(text.size());
        rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
    }
    return lines;
}

std::string at_line(std::size_t line, const std::string& reason)
{
    return line == 0 ? reason : fmt::format("line {}: {}", line, reason);
}

} // namespace mrc::config
