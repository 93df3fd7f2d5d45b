// SPDX-License-Identifier: GPL-2.0
#include "commands.hpp"

#include "reports.hpp"
#include "text/syntax.hpp"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

namespace mrcctl {
namespace {

using mrc::Control;

std::string show(Arguments& arguments, Invocation& call)
{
    const auto dev = mrc::text::read_device_filter(arguments);
    Control control;
    const mrc::Config config = mrc::current_config(control, dev);
    return call.json ? to_json(config) : mrc::format_config(config);
}

mrc::Config read_file(const std::string& name)
{
    if (name == "-")
        return mrc::parse_config(std::cin);
    std::ifstream file(name, std::ios::binary);
    if (!file || std::filesystem::is_directory(name))
        throw mrc::InvalidInput(
            fmt::format("cannot read it: {}", std::strerror(file ? EISDIR : errno)));
    return mrc::parse_config(file);
}

std::string use(const mrc::Config& config, const Invocation& call)
{
    Control control;
    if (!call.flags.contains("--dry-run")) {
        mrc::apply_config(control, config);
        return {};
    }
    const std::vector<std::string> commands = mrc::preview_config(control, config);
    std::string lines;
    for (const std::string& command : commands)
        lines += command + '\n';
    return call.json ? to_json(commands) : lines;
}

std::string tidy(const mrc::Config& config, const Invocation& call)
{
    return call.json ? to_json(config) : mrc::format_config(config);
}

template <auto action>
std::string with_file(Arguments& arguments, Invocation& call)
{
    const std::string name = arguments.next("the file, or - for standard input");
    arguments.expect_end();
    const std::string shown = name == "-" ? "standard input" : name;
    try {
        return action(read_file(name), call);
    } catch (const mrc::InvalidInput& error) {
        throw mrc::InvalidInput(fmt::format("{}: {}", shown, error.what()));
    }
}

constexpr std::string_view apply_details = R"(Options:
  --dry-run  print the commands that would make the difference, and do nothing

It checks the whole file first, changes only what differs, and undoes its work if
a step fails. A device that the file does not name is left alone.
)";

} // namespace

Object config_object()
{
    return {"config",
            {
                {.name = "show",
                 .run = show,
                 .synopsis = "[DEV]",
                 .summary = "Print devices as a file that 'config apply' takes",
                 .details = "It has the settings, planes, addresses, routes, denials and link.\n",
                 .example = "mrc0 >/etc/mrc.conf"},
                {.name = "apply",
                 .run = with_file<use>,
                 .synopsis = "FILE [--dry-run]",
                 .summary = "Make devices match a file",
                 .details = apply_details,
                 .example = "/etc/mrc.conf --dry-run",
                 .flags = {"--dry-run"}},
                {.name = "check",
                 .run = with_file<tidy>,
                 .synopsis = "FILE",
                 .summary = "Check a file on any machine, and print it as it was understood",
                 .example = "/etc/mrc.conf"},
            }};
}

} // namespace mrcctl
