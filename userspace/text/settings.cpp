// SPDX-License-Identifier: GPL-2.0
#include "settings.hpp"

#include "choose.hpp"
#include "units.hpp"

#include <mrc/error.hpp>

#include <fmt/core.h>

namespace mrc::text {
namespace {

std::string format_number(std::uint32_t number)
{
    return std::to_string(number);
}

std::uint32_t parse_on_off(std::string_view text)
{
    return parse_yes_no(text) ? 1 : 0;
}

std::string format_on_off(std::uint32_t value)
{
    return value != 0 ? "on" : "off";
}

struct Spelling {
    std::string_view placeholder;
    std::uint32_t (*parse)(std::string_view) = parse_number;
    std::string (*format)(std::uint32_t) = format_number;
};

Spelling spelling_of(const Setting& setting)
{
    switch (setting.notation) {
    case Notation::on_off:
        return {"on|off", parse_on_off, format_on_off};
    case Notation::bytes:
        return {"BYTES", parse_bytes};
    case Notation::dscp:
        return {"N", parse_dscp};
    case Notation::time_us:
        return {"TIME", parse_time_us, format_time_us};
    case Notation::speed_mbps:
        return {"SPEED", parse_speed, format_speed};
    case Notation::thousandths:
        return {"X", parse_thousandths, format_thousandths};
    default:
        return {"N"};
    }
}

} // namespace

std::uint32_t parse_setting(const Setting& setting, std::string_view text)
{
    if (setting.takes_auto() && same_word(text, "auto"))
        return 0;
    const std::uint32_t value = spelling_of(setting).parse(text);
    if (setting.takes_auto() && value == 0)
        throw InvalidInput("it cannot be zero: say 'auto' to leave it to the module");
    return value;
}

std::string format_setting(const Setting& setting, std::uint32_t value)
{
    return setting.takes_auto() && value == 0 ? "auto" : spelling_of(setting).format(value);
}

std::string settings_words(const Settings& settings)
{
    std::string words;
    for (const Setting& setting : all_settings())
        if (const auto value = settings.*setting.member)
            words += fmt::format(" {} {}", setting.name, format_setting(setting, *value));
    return words;
}

void check_settings(const Settings& settings)
{
    for (const Setting& setting : all_settings()) {
        const auto value = settings.*setting.member;
        const auto [least, most] = setting.range;
        if (!value || (*value >= least && *value <= most))
            continue;
        throw InvalidInput(fmt::format("{} must be {} {}", setting.name,
                                       least == 0 ? "at most" : fmt::format("from {} to", least),
                                       format_setting(setting, most)));
    }
}

std::string setting_synopsis(const Setting& setting)
{
    return fmt::format("{} {}{}", setting.name, spelling_of(setting).placeholder,
                       setting.takes_auto() ? "|auto" : "");
}

std::string setting_limits(const Setting& setting)
{
    const auto [least, most] = setting.range;
    std::string initial = "default " + format_setting(setting, setting.initial);
    if (setting.notation == Notation::on_off || most == UINT32_MAX)
        return initial;
    return fmt::format("{} to {}; {}", setting.takes_auto() ? "up" : format_number(least),
                       format_setting(setting, most), initial);
}

} // namespace mrc::text
