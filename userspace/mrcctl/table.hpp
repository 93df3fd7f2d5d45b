// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/objects.hpp>

namespace mrcctl {

/// Rows of text in aligned columns.
class Table {
public:
    using Cells = std::vector<std::string>;

    explicit Table(Cells headings);
    /// One cell for each heading.
    void add(Cells cells, mrc::Counters counters = {});
    /// Without rows it is empty, as iproute2's listings are.
    [[nodiscard]] std::string render(bool with_counters) const;

private:
    struct Row {
        Cells cells;
        mrc::Counters counters;
    };

    [[nodiscard]] std::string align(const Cells& cells) const;

    Cells headings_;
    std::vector<std::size_t> widths_;
    std::vector<Row> rows_;
};

} // namespace mrcctl
