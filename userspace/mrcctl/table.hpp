// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/objects.hpp>

namespace mrcctl {

/// Indented "name value" pairs, as many to a line as fit.
std::string wrap(const mrc::Counters& counters);

/// Rows of text in aligned columns.
class Table {
public:
    using Cells = std::vector<std::string>;

    explicit Table(Cells headings);
    /// One cell for each heading.
    void add(Cells cells, mrc::Counters counters = {});
    /// A line under the latest row.
    void annotate(std::string note);
    /// Without rows it is empty, as iproute2's listings are.
    [[nodiscard]] std::string render(bool with_counters) const;

private:
    struct Row {
        Cells cells;
        mrc::Counters counters;
        std::string note{};
    };

    [[nodiscard]] std::string align(const Cells& cells) const;

    Cells headings_;
    std::vector<std::size_t> widths_;
    std::vector<Row> rows_;
};

} // namespace mrcctl
