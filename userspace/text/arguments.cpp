// SPDX-License-Identifier: GPL-2.0
#include "arguments.hpp"

#include "choose.hpp"
#include "units.hpp"

#include <mrc/error.hpp>

#include <fmt/core.h>

#include <set>

namespace mrc::text {

std::optional<std::string> Arguments::next_if_any()
{
    if (words_.empty())
        return std::nullopt;
    std::string word = words_.front();
    words_ = words_.subspan(1);
    return word;
}

std::string Arguments::next(std::string_view what)
{
    if (auto word = next_if_any())
        return *word;
    throw InvalidInput(fmt::format("missing {}", what));
}

std::string Arguments::next_value(std::string_view keyword)
{
    std::string value = next(fmt::format("a value after '{}'", keyword));
    if (!words_.empty() && is_unit(words_.front()))
        value += ' ' + next("");
    return value;
}

std::optional<std::string> Arguments::next_unless(const std::vector<Keyword>& keywords)
{
    for (const Keyword& keyword : keywords)
        if (!words_.empty() && words_.front() == keyword.name)
            return std::nullopt;
    return next_if_any();
}

void Arguments::read_keywords(const std::vector<Keyword>& keywords)
{
    std::set<std::string> seen;
    while (const auto name = next_if_any()) {
        const Keyword& found = choose(keywords, "keyword", *name);
        if (!seen.insert(found.name).second)
            throw InvalidInput(fmt::format("'{}' is given twice", *name));
        const std::string value = next_value(*name);
        try {
            found.accept(value);
        } catch (const InvalidInput& error) {
            throw InvalidInput(fmt::format("{}: {}", *name, error.what()));
        }
    }
}

bool Arguments::take(std::string_view word)
{
    return !words_.empty() && same_word(words_.front(), word) && next_if_any();
}

void Arguments::expect_end()
{
    if (const auto word = next_if_any())
        throw InvalidInput(fmt::format("unexpected '{}' at the end of the command", *word));
}

} // namespace mrc::text
