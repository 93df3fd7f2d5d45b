// SPDX-License-Identifier: GPL-2.0
#include "profiles.hpp"

#include "choose.hpp"
#include "netlink/fields.hpp"
#include "netlink/limits.hpp"
#include "units.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace mrc::text {
namespace {

ProfileState parse_state(const std::string& word)
{
    return choose_value({ProfileState::offline, ProfileState::online}, "state", word);
}

ProfileMode parse_mode(const std::string& word)
{
    using enum ProfileMode;
    return choose_value({structured, srv6, udp, automatic, listed, generated, no_cc, nscc}, "mode",
                        word);
}

std::vector<std::string> split(const std::string& text, char separator)
{
    std::vector<std::string> parts(1);
    for (const char c : text) {
        if (c == separator)
            parts.emplace_back();
        else
            parts.back() += c;
    }
    return parts;
}

template <typename T>
bool convert(std::string_view digits, int base, T& value)
{
    const char* const end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, value, base);
    return error == std::errc{} && stop == end;
}

std::uint8_t parse_up_to(const std::string& word, std::uint32_t most)
{
    const std::uint32_t number = parse_number(word);
    if (number < 1 || number > most)
        throw InvalidInput(fmt::format("'{}' is not from 1 to {}", word, most));
    return static_cast<std::uint8_t>(number);
}

std::vector<std::uint8_t> parse_widths(const std::string& word)
{
    std::vector<std::uint8_t> widths;
    for (const std::string& part : split(word, ','))
        widths.push_back(parse_up_to(part, UINT8_MAX));
    return widths;
}

std::vector<EvField> parse_fields(const std::string& word)
{
    std::vector<EvField> fields;
    for (const std::string& field : split(word, ',')) {
        const std::vector<std::string> parts = split(field, '/');
        if (parts.size() != 5)
            throw InvalidInput(fmt::format("'{}' is not WIDTH/INITIAL/MASK/LEAST/MOST", field));
        fields.push_back({.width = parse_number(parts[0]),
                          .initial = parse_number(parts[1]),
                          .least = parse_number(parts[3]),
                          .most = parse_number(parts[4]),
                          .mask = parse_number(parts[2])});
    }
    return fields;
}

std::uint32_t parse_events(const std::string& word)
{
    std::uint32_t events = 0;
    for (const std::string& part : split(word, ','))
        events |= event_bit(choose_value({EvState::good, EvState::bad}, "event", part));
    return events;
}

EvValue parse_ev_value(const std::string& word)
{
    EvValue value{};
    std::size_t offset = 0;
    for (const std::string& group : split(word, ':')) {
        std::uint16_t number = 0;
        if (offset == value.size() || !convert(group, 16, number))
            throw InvalidInput(fmt::format(
                "'{}' is not an EV: give up to 16 groups of hex digits, joined by colons", word));
        value.at(offset++) = static_cast<std::uint8_t>(number >> 8);
        value.at(offset++) = static_cast<std::uint8_t>(number);
    }
    return value;
}

std::string fields_word(const std::vector<EvField>& fields)
{
    std::string word;
    for (const EvField& field : fields)
        word += fmt::format("{}{}/{:#x}/{:#x}/{}/{}", word.empty() ? "" : ",", field.width,
                            field.initial, field.mask, field.least, field.most);
    return word;
}

} // namespace

std::uint64_t parse_profile_id(const std::string& word)
{
    const bool hex = word.starts_with("0x");
    std::uint64_t id = 0;
    if (!convert(std::string_view(word).substr(hex ? 2 : 0), hex ? 16 : 10, id))
        throw InvalidInput(fmt::format("'{}' is not a profile's id: a number of 64 bits", word));
    return id;
}

ProfileKey read_profile_key(Arguments& arguments)
{
    const ProfileKind kind = choose_value({ProfileKind::format, ProfileKind::ev, ProfileKind::cc},
                                          "kind", arguments.next("format, ev or cc"));
    return {kind, parse_profile_id(arguments.next("the profile's id"))};
}

std::string key_words(const ProfileKey& key)
{
    return fmt::format("{} {}", to_string(key.kind), key.id);
}

ProfileSettings read_profile_settings(Arguments& arguments, ProfileKind kind)
{
    ProfileSettings settings{.state = ProfileState::online};
    std::vector<Keyword> keywords{
        keyword("state", settings.state, parse_state),
        keyword("mode", settings.mode, parse_mode),
    };
    if (kind == ProfileKind::format) {
        keywords.push_back(keyword("widths", settings.widths.emplace(), parse_widths));
    } else if (kind == ProfileKind::cc) {
        CcConfig& cc = settings.cc.emplace(CcConfig{});
        for (const Setting& setting : profile_settings())
            keywords.push_back(
                keyword(setting.profile_name(), cc.*setting.in_profile, parse_number));
    } else {
        keywords.insert(keywords.end(),
                        {keyword("format", settings.format_id, parse_profile_id),
                         keyword("count", settings.count, parse_number),
                         keyword("min-active", settings.min_active.emplace(), parse_number),
                         keyword("events", settings.events.emplace(), parse_events),
                         keyword("fields", settings.fields.emplace(), parse_fields)});
    }
    arguments.read_keywords(keywords);
    if (!settings.mode)
        throw InvalidInput("missing 'mode MODE'");
    if (kind == ProfileKind::ev && !settings.count)
        throw InvalidInput("missing 'count N', the number of EVs");
    return settings;
}

std::string detail_words(const ProfileSettings& settings)
{
    std::vector<std::string> words;
    const auto add = [&](std::string_view name, const auto& value) {
        words.push_back(fmt::format("{} {}", name, value));
    };
    if (settings.widths && !settings.widths->empty())
        add("widths", fmt::format("{}", fmt::join(*settings.widths, ",")));
    for (const Setting& setting : profile_settings())
        if (const std::uint32_t value = settings.cc.value_or(CcConfig{}).*setting.in_profile)
            add(setting.profile_name(), value);
    if (settings.format_id)
        add("format", *settings.format_id);
    if (settings.count)
        add("count", *settings.count);
    if (const std::uint32_t min_active = settings.min_active.value_or(0))
        add("min-active", min_active);
    if (const std::uint32_t events = settings.events.value_or(0))
        add("events", fmt::format("{}", fmt::join(reported_states(events), ",")));
    if (settings.fields && !settings.fields->empty())
        add("fields", fields_word(*settings.fields));
    return fmt::format("{}", fmt::join(words, " "));
}

std::string profile_words(const Profile& profile)
{
    const ProfileSettings& settings = profile.settings;
    const std::string details = detail_words(settings);
    return fmt::format("{} mode {}{}{}{}", key_words(profile.key),
                       to_string(settings.mode.value_or(ProfileMode{})),
                       settings.state == ProfileState::offline ? " state offline" : "",
                       details.empty() ? "" : " ", details);
}

Ev read_ev(Arguments& arguments)
{
    Ev ev{parse_ev_value(arguments.next("the EV"))};
    bool denied = false;
    arguments.read_keywords({
        keyword("port", ev.port,
                [](const std::string& word) { return parse_up_to(word, max_planes); }),
        keyword("denied", denied, parse_yes_no),
    });
    if (ev.port == 0)
        throw InvalidInput("missing 'port N', the plane's index plus 1");
    ev.state = denied ? EvState::denied : EvState::good;
    return ev;
}

std::string ev_words(const Ev& ev)
{
    return fmt::format("{} port {}{}", to_string(ev.value), ev.port,
                       ev.state == EvState::denied ? " denied yes" : "");
}

} // namespace mrc::text
