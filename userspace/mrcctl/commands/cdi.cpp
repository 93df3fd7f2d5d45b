// SPDX-License-Identifier: GPL-2.0
// The Container Device Interface: a file that tells a runtime which device files go together.
#include "commands.hpp"

#include "interfaces/files.hpp"
#include "json.hpp"
#include "new_file.hpp"
#include "text/syntax.hpp"

#include <fmt/core.h>

#include <regex>

namespace mrcctl {
namespace {

Json edits_for(const std::string& file)
{
    return {{"deviceNodes", Json::array({{{"path", "/dev/infiniband/" + file}}})}};
}

Json describe(const mrc::Device& device)
{
    if (!std::regex_match(device.dev, std::regex("[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9])?")))
        throw mrc::InvalidInput(fmt::format(
            "CDI has no name such as '{}': use letters and digits, with _ . or - between them",
            device.dev));
    for (const auto& entry : mrc::entries_of("/sys/class/infiniband_verbs"))
        if (mrc::first_line(entry.path() / "ibdev") == device.rdma_name)
            return {{"name", device.dev}, {"containerEdits", edits_for(entry.path().filename())}};
    throw mrc::Error(ENODEV, device.dev + " has no file in /dev/infiniband: run 'mrcctl doctor'");
}

std::string cdi(Arguments& arguments, Invocation&)
{
    std::optional<std::string> path;
    const auto dev = mrc::text::read_device_filter(arguments, {mrc::text::keyword("to", path)});
    Json devices = Json::array();
    for (const mrc::Device& device : mrc::Control().devices(dev))
        devices.push_back(describe(device));
    // A runtime reports a file without devices as an error.
    if (devices.empty() && !path)
        throw mrc::Error(ENODEV, "this network namespace has no mrc device: see 'mrcctl up help'");
    if (devices.empty()) {
        std::filesystem::remove(*path);
        return {};
    }

    Json file{{"cdiVersion", "0.5.0"}, {"kind", "mrc.local/rdma"}, {"devices", devices}};
    if (std::filesystem::exists("/sys/class/misc/rdma_cm"))
        file["containerEdits"] = edits_for("rdma_cm");
    std::string text = file.dump(2) + '\n';
    if (!path)
        return text;
    NewFile(*path, text).commit();
    return {};
}

constexpr std::string_view details = R"(Keywords:
  to FILE  write this file, or remove it if there is no device

A container then asks for mrc.local/rdma=DEV. The numbers of the device files can
change whenever a device is made, so mrc.service writes /run/cdi/mrc.json anew.
)";

} // namespace

Object cdi_object()
{
    return {"cdi",
            {{.run = cdi,
              .synopsis = "[DEV] [to FILE]",
              .summary = "Describe the devices to podman, containerd or CRI-O",
              .details = details,
              .example = "to /run/cdi/mrc.json"}}};
}

} // namespace mrcctl
