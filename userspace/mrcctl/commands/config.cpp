// SPDX-License-Identifier: GPL-2.0
#include "commands.hpp"

#include "config_files.hpp"
#include "reports.hpp"
#include "text/syntax.hpp"
#include "text/units.hpp"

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

constexpr std::string_view which_files = "the file, a folder, or - for standard input";

/// It also checks every file against the system.
std::vector<std::string> preview(Control& control, const std::vector<ConfigFile>& files)
{
    std::vector<std::string> commands;
    for (const ConfigFile& file : files)
        file.blame([&] {
            for (std::string& command : mrc::preview_config(control, file.config))
                commands.push_back(std::move(command));
        });
    return commands;
}

std::string dry_run(const std::vector<ConfigFile>& files, const Invocation& call)
{
    Control control;
    const std::vector<std::string> commands = preview(control, files);
    std::string lines;
    for (const std::string& command : commands)
        lines += command + '\n';
    return call.json ? to_json(commands) : lines;
}

std::string apply(Arguments& arguments, Invocation& call)
{
    const std::string path = arguments.next(which_files);
    std::uint32_t wait_us = 0;
    arguments.read_keywords({mrc::text::keyword("wait", wait_us, mrc::text::parse_time_us)});
    const std::vector<ConfigFile> files = read_config_files(path, call.warn);

    // The check against the system names a port that has not come.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(wait_us);
    for (const ConfigFile& file : files)
        if (wait_us == 0 || !mrc::await_ports(file.config, deadline))
            break;
    if (call.flags.contains("--dry-run"))
        return dry_run(files, call);
    if (files.empty())
        return {};

    mrc::load_module();
    Control control;
    if (files.size() > 1)
        preview(control, files);
    for (const ConfigFile& file : files)
        file.blame([&] { mrc::apply_config(control, file.config); });
    return {};
}

std::string check(Arguments& arguments, Invocation& call)
{
    const std::string path = arguments.next(which_files);
    arguments.expect_end();
    mrc::Config all;
    for (const ConfigFile& file : read_config_files(path, call.warn))
        all.insert(all.end(), file.config.begin(), file.config.end());
    return call.json ? to_json(all) : mrc::format_config(all);
}

constexpr std::string_view apply_details = R"(Keywords and options:
  wait TIME  for ports that do not exist yet, such as 90s
  --dry-run  print the commands that would make the difference, and do nothing

It checks the whole file first, changes only what differs, and undoes its work if
a step fails. A device that the file does not name is left alone. A folder stands
for its *.conf, which are all checked and then applied in turn.
)";

} // namespace

Object config_object()
{
    return {"config",
            {
                {.name = "show",
                 .run = show,
                 .summary = "Print devices as a file that 'config apply' takes",
                 .details = "It has the settings, planes, addresses, routes, denials, profiles\n"
                            "and link.\n",
                 .example = "mrc0 >/etc/mrc/mrc0.conf"},
                {.name = "apply",
                 .run = apply,
                 .synopsis = "FILE [wait TIME] [--dry-run]",
                 .summary = "Make devices match a file",
                 .details = apply_details,
                 .example = "/etc/mrc/mrc0.conf --dry-run",
                 .flags = {"--dry-run"}},
                {.name = "check",
                 .run = check,
                 .synopsis = "FILE",
                 .summary = "Check a file on any machine, and print it as it was understood",
                 .example = "/etc/mrc/mrc0.conf"},
            }};
}

} // namespace mrcctl
