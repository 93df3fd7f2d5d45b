// SPDX-License-Identifier: GPL-2.0
#include "saved_check.hpp"

#include "config_files.hpp"
#include "netlink/settings.hpp"
#include "text/syntax.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace mrcctl {
namespace {

using mrc::DeviceConfig;
using mrc::Finding;
using mrc::Severity;
using mrc::text::shell_word;

/// A setting that a file leaves out keeps its value, but only until the restart.
DeviceConfig with_defaults(DeviceConfig device, const DeviceConfig& running)
{
    for (const mrc::Setting& setting : mrc::all_settings())
        if (running.settings.*setting.member && !(device.settings.*setting.member))
            device.settings.*setting.member = setting.initial;
    return device;
}

/// Index 0 is the link-local address.
std::optional<std::string> moved_gid(const DeviceConfig& saved, const mrc::Diagnosis& diagnosis)
{
    std::uint32_t index = 0;
    for (const auto& address : saved.addresses) {
        ++index;
        for (const mrc::Usage& usage : diagnosis.usages)
            if (usage.dev == saved.dev.value && usage.address == address.value.address &&
                usage.gid_index != index)
                return fmt::format("{} is GID {}, but will be {} after a restart",
                                   to_string(usage.address), usage.gid_index, index);
    }
    return std::nullopt;
}

Finding compare(mrc::Control& control, const DeviceConfig& running, const DeviceConfig& saved,
                const std::string& file, const mrc::Diagnosis& diagnosis)
{
    const std::string& dev = running.dev.value;
    const std::string apply = "mrcctl config apply " + shell_word(file);
    const auto warning = [&](const std::string& text, const std::string& fix) {
        return Finding{Severity::warning, dev, "saved", text, fix};
    };
    if (const auto commands = mrc::preview_config(control, {saved}); !commands.empty())
        return warning(fmt::format("it differs from {}, which asks for: {}{}", file, commands[0],
                                   commands.size() > 1 ? ", and more" : ""),
                       apply);
    if (const auto commands = mrc::preview_config(control, {with_defaults(saved, running)});
        !commands.empty())
        return warning(fmt::format("it has settings that {} lacks", file), commands[0]);
    if (const auto moved = moved_gid(saved, diagnosis))
        return warning(*moved + ", which is best made while no job runs",
                       fmt::format("mrcctl dev del {} && {}", shell_word(dev), apply));
    return {Severity::ok, dev, "saved", "as in " + file};
}

Finding judge(mrc::Control& control, const DeviceConfig& running, const std::string& path,
              const mrc::Diagnosis& diagnosis)
{
    const std::string& dev = running.dev.value;
    try {
        if (std::error_code ignored; std::filesystem::exists(path, ignored))
            for (const ConfigFile& file : read_config_files(path))
                for (const DeviceConfig& saved : file.config)
                    if (saved.dev.value == dev)
                        return compare(control, running, saved, file.name, diagnosis);
    } catch (const mrc::InvalidInput& error) {
        return {Severity::warning, dev, "saved",
                fmt::format("applying would fail: {}", error.what()),
                "mrcctl config apply --dry-run " + shell_word(path)};
    }
    return {Severity::ok, dev, "saved", fmt::format("not in {}, so a reboot ends it", path)};
}

} // namespace

void check_saved(mrc::Diagnosis& diagnosis, const std::string& path, const mrc::DeviceFilter& dev)
{
    // The first finding is about the module.
    if (diagnosis.findings.front().severity != Severity::ok)
        return;
    mrc::Control control;
    for (const DeviceConfig& running : mrc::current_config(control, dev))
        diagnosis.findings.push_back(judge(control, running, path, diagnosis));
}

} // namespace mrcctl
