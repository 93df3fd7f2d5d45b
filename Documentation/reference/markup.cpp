// SPDX-License-Identifier: GPL-2.0
#include "markup.hpp"

#include <fmt/core.h>

namespace reference {
namespace {

std::string escape(const std::string& text, std::string_view special)
{
    std::string escaped;
    for (const char c : text) {
        if (special.find(c) != std::string_view::npos)
            escaped += '\\';
        escaped += c;
    }
    return escaped;
}

std::string markdown_row(const Row& cells, const char* quote)
{
    std::string line = fmt::format("| {0}{1}{0} |", quote, escape(cells.front(), "|"));
    for (std::size_t column = 1; column < cells.size(); ++column)
        line += " " + escape(cells[column], "|*") + " |";
    return line + '\n';
}

std::string markdown_table(const Row& headings, const std::vector<Row>& rows)
{
    std::string text =
        '\n' + markdown_row(headings, "") + markdown_row(Row(headings.size(), "---"), "");
    for (const Row& row : rows)
        text += markdown_row(row, "`");
    return text;
}

std::string roff_table(const Row& headings, const std::vector<Row>& rows)
{
    std::string text;
    for (const Row& row : rows) {
        text += fmt::format(".TP\n.B {}\n{}\n", escape(row[0], "-"), escape(row[1], "-"));
        for (std::size_t column = 2; column < row.size(); ++column)
            text += fmt::format(".br\n{}: {}\n", headings[column], escape(row[column], "-"));
    }
    return text;
}

using Text = const std::string&;

} // namespace

const Markup markdown{
    .comment = [](Text text) { return fmt::format("<!-- {} -->\n", text); },
    .paragraph = [](Text text) { return fmt::format("\n{}\n", escape(text, "*")); },
    .command =
        [](Text usage, Text summary) {
            return fmt::format("\n**`mrcctl {}`**\\\n{}.\n", usage, summary);
        },
    .table = markdown_table,
};

const Markup roff{
    .comment = [](Text text) { return fmt::format(".\\\" {}\n", text); },
    .paragraph = [](Text text) { return fmt::format(".PP\n{}\n", escape(text, "-")); },
    .command =
        [](Text usage, Text summary) {
            return fmt::format(".SS {}\n{}.\n", escape(usage, "-"), summary);
        },
    .table = roff_table,
};

} // namespace reference
