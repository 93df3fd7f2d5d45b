// SPDX-License-Identifier: GPL-2.0
#include "table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mrcctl {
namespace {

constexpr std::size_t line_width = 80;
constexpr std::string_view gap = "  ";

} // namespace

std::string wrap(const mrc::Counters& counters)
{
    std::string text;
    std::size_t used = 0;
    for (const mrc::Counter& counter : counters) {
        const std::string pair = fmt::format("{}{} {}", gap, counter.name, counter.value);
        if (used == 0 || used + pair.size() > line_width) {
            text += fmt::format("{}{}", used == 0 ? "" : "\n", gap);
            used = gap.size();
        }
        text += pair;
        used += pair.size();
    }
    return text.empty() ? text : text + '\n';
}

Table::Table(Cells headings) : headings_(std::move(headings))
{
    for (const std::string& heading : headings_)
        widths_.push_back(heading.size());
}

void Table::add(Cells cells, mrc::Counters counters)
{
    for (std::size_t column = 0; column < widths_.size(); ++column)
        widths_[column] = std::max(widths_[column], cells.at(column).size());
    rows_.push_back({std::move(cells), std::move(counters)});
}

void Table::annotate(std::string note)
{
    rows_.back().note = std::move(note);
}

std::string Table::align(const Cells& cells) const
{
    std::string line;
    for (std::size_t column = 0; column < widths_.size(); ++column)
        line += fmt::format("{:<{}}{}", cells[column], widths_[column], gap);
    line.erase(line.find_last_not_of(' ') + 1);
    return line + '\n';
}

std::string Table::render(bool with_counters) const
{
    if (rows_.empty())
        return {};
    std::string text = align(headings_);
    for (const Row& row : rows_) {
        text += align(row.cells);
        if (!row.note.empty())
            text += fmt::format("{0}{0}{1}\n", gap, row.note);
        if (with_counters)
            text += wrap(row.counters);
    }
    return text;
}

} // namespace mrcctl
