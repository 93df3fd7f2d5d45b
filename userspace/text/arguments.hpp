// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mrc::text {

/// One KEYWORD VALUE pair that a command accepts.
struct Keyword {
    std::string name;
    std::function<void(const std::string&)> accept;
};

/// A keyword whose value goes through `parse` into `target`.
template <typename Target, typename Parser>
Keyword keyword(std::string_view name, Target& target, Parser parse)
{
    return {std::string(name), [&target, parse = std::move(parse)](const std::string& value) {
                target = parse(value);
            }};
}

/// A keyword whose value is taken as it is.
template <typename Target>
Keyword keyword(std::string_view name, Target& target)
{
    return keyword(name, target, std::identity{});
}

/// A view of a command's words, read from left to right. Mistakes throw InvalidInput.
class Arguments {
public:
    explicit Arguments(std::span<const std::string> words) : words_(words) {}

    /// `what` names the word in the error if there is none left.
    std::string next(std::string_view what);
    std::optional<std::string> next_if_any();
    /// The same, together with the next word if they are a number and its unit.
    std::string next_value(std::string_view keyword);
    /// Takes the next word unless it is one of `keywords`.
    std::optional<std::string> next_unless(const std::vector<Keyword>& keywords);
    /// Takes the next word if it is that one.
    bool take(std::string_view word);
    /// Reads all the rest as pairs, in any order, each at most once.
    void read_keywords(const std::vector<Keyword>& keywords);
    void expect_end();
    [[nodiscard]] std::size_t left() const { return words_.size(); }

    /// For what is valid, but is unlikely to be what was meant.
    void warn(std::string doubt) { warnings_.push_back(std::move(doubt)); }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

private:
    std::span<const std::string> words_;
    std::vector<std::string> warnings_;
};

} // namespace mrc::text
