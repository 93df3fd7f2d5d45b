// SPDX-License-Identifier: GPL-2.0
#include "help.hpp"

#include "text/settings.hpp"

#include <fmt/core.h>

namespace mrcctl {
namespace {

constexpr std::string_view options = R"(Options:
  -j, --json     print JSON
  -s, --stats    print counters under each row
  -h, --help     explain a command
  -V, --version  print the version
)";

constexpr std::string_view first_steps = R"(Example:
  mrcctl up eth1 eth2 address 10.0.0.1/24
  mrcctl test 10.0.0.2
)";

std::string summaries(const Object& object)
{
    std::string text;
    for (const Command& command : object.commands)
        text += fmt::format("  {:<15}{}\n", full_name(object, command), command.summary);
    return text;
}

std::string spell(const Object& object, const Command& command, std::string_view rest)
{
    return fmt::format("mrcctl {} {}\n", full_name(object, command), rest);
}

} // namespace

std::string full_name(const Object& object, const Command& command)
{
    return fmt::format("{}{}{}", object.name, command.name.empty() ? "" : " ", command.name);
}

std::string help(const std::vector<Object>& objects)
{
    std::string commands;
    for (const Object& object : objects)
        commands += summaries(object);
    return fmt::format(
        "Usage: mrcctl [OPTIONS] [COMMAND [ARGUMENTS]]\n\n"
        "Watch, diagnose and configure the mrc devices of this network namespace.\n\n"
        "Commands:\n{}\n{}\n{}",
        commands, options, first_steps);
}

std::string help(const Object& object)
{
    std::string usage;
    std::string examples;
    for (const Command& command : object.commands) {
        usage += "  " + spell(object, command, command.synopsis);
        examples += "  " + spell(object, command, command.example);
    }
    return fmt::format("Usage:\n{}\nCommands:\n{}\nExample:\n{}", usage, summaries(object),
                       examples);
}

std::string help(const Object& object, const Command& command)
{
    const std::string_view details =
        command.name == "show" && command.details.empty() ? options : command.details;
    return fmt::format("Usage: {}\n{}.\n\n{}{}Example:\n  {}",
                       spell(object, command, command.synopsis), command.summary, details,
                       details.empty() ? "" : "\n", spell(object, command, command.example));
}

std::string_view settings_help()
{
    static const std::string all = [] {
        std::string text = "Settings:\n";
        for (const mrc::Setting& setting : mrc::all_settings())
            text += fmt::format("  {} ({})\n      {}\n", mrc::text::setting_synopsis(setting),
                                mrc::text::setting_limits(setting), setting.meaning);
        return text;
    }();
    return all;
}

} // namespace mrcctl
