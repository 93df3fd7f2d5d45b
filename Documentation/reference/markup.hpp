// SPDX-License-Identifier: GPL-2.0
// The two languages of the manual. Each function takes plain text, and returns whole lines.
#pragma once

#include <string>
#include <vector>

namespace reference {

/// A word that is typed as it stands, what it means, and then any further facts.
using Row = std::vector<std::string>;

struct Markup {
    std::string (*comment)(const std::string& text);
    std::string (*paragraph)(const std::string& text);
    std::string (*command)(const std::string& usage, const std::string& summary);
    std::string (*table)(const Row& headings, const std::vector<Row>& rows);
};

extern const Markup markdown;
extern const Markup roff;

} // namespace reference
