// SPDX-License-Identifier: GPL-2.0
// From bare ports to a working device, as one configuration that is applied whole or not at all.
#include "commands.hpp"

#include "config/doubts.hpp"
#include "config_files.hpp"
#include "interfaces/interfaces.hpp"
#include "netlink/contains.hpp"
#include "new_file.hpp"
#include "reports.hpp"
#include "saved_check.hpp"
#include "text/syntax.hpp"
#include "text/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace mrcctl {
namespace {

namespace fs = std::filesystem;
using namespace mrc::text;

/// Copper ports can take this long to negotiate.
constexpr auto carrier_patience = std::chrono::seconds(8);
constexpr auto carrier_interval = std::chrono::milliseconds(100);

struct Wish {
    std::vector<std::string> ports;
    std::vector<mrc::Prefix> addresses;
    std::string dev = "mrc0";
    std::optional<mrc::Address> via;
    std::optional<std::uint32_t> mtu;
    std::string folder = boot_folder;
};

Wish read_wish(Arguments& arguments)
{
    Wish wish;
    const std::vector<Keyword> keywords{
        {"address",
         [&](const std::string& list) {
             for (const std::string& word : split_list(list))
                 wish.addresses.push_back(parse_node_address(word));
         }},
        keyword("dev", wish.dev),
        keyword("via", wish.via, mrc::Address::parse),
        keyword("mtu", wish.mtu, parse_number),
        keyword("saved", wish.folder),
    };
    while (const auto port = arguments.next_unless(keywords))
        wish.ports.push_back(*port);
    arguments.read_keywords(keywords);
    if (wish.ports.empty() || wish.addresses.empty())
        throw mrc::InvalidInput("give the ports, and then 'address ADDRESS/LENGTH'");
    return wish;
}

void refuse_default_route(const Wish& wish)
{
    mrc::Interfaces interfaces;
    for (const auto& [name, link] : interfaces.list())
        if (mrc::contains(wish.ports, name) && interfaces.has_default_route(link.index))
            throw mrc::InvalidInput(fmt::format(
                "{} carries the default route, and RDMA would crowd out its other traffic: "
                "add --force if that is meant",
                name));
}

void add_plane(mrc::DeviceConfig& device, const std::string& port, const Wish& wish)
{
    std::vector<std::uint32_t> taken;
    for (auto& [plane, line] : device.planes) {
        if (plane.port == port) {
            plane.via = wish.via ? wish.via : plane.via;
            return;
        }
        taken.push_back(plane.index);
    }
    std::uint32_t index = 0;
    while (mrc::contains(taken, index))
        ++index;
    device.planes.push_back({{port, index, wish.via}});
}

/// A device that exists keeps all that it has.
mrc::DeviceConfig wanted_config(mrc::Control& control, const Wish& wish)
{
    mrc::DeviceConfig device{{wish.dev}};
    for (const mrc::DeviceConfig& running : mrc::current_config(control))
        if (running.dev.value == wish.dev)
            device = running;
    for (const std::string& port : wish.ports) {
        add_plane(device, port, wish);
        device.ports.push_back({{port, wish.mtu}});
    }
    for (const mrc::Prefix& address : wish.addresses)
        if (!mrc::contains(device.addresses, mrc::Stated<mrc::Prefix>{address}))
            device.addresses.push_back({address});
    device.up = true;
    return device;
}

/// With the ports as they will be after a reboot: down, and of the driver's MTU.
mrc::DeviceConfig for_boot(mrc::DeviceConfig device, const Wish& wish,
                           const mrc::DeviceConfig& saved)
{
    mrc::InterfaceMap links = mrc::Interfaces().list();
    device.keeps_other_addresses = saved.keeps_other_addresses;
    device.ports.clear();
    for (const auto& [plane, line] : device.planes) {
        mrc::PortConfig port{plane.port};
        for (const auto& earlier : saved.ports)
            if (earlier.value.name == plane.port)
                port.address = earlier.value.address;
        if (wish.mtu && mrc::contains(wish.ports, plane.port))
            port.mtu = wish.mtu;
        else if (links[plane.port].mtu >= mrc::least_port_mtu)
            port.mtu = std::min<std::uint32_t>(links[plane.port].mtu, UINT16_MAX);
        device.ports.push_back({port});
    }
    return device;
}

/// What `path` says of the device. Two files for one device or port would fail at boot.
mrc::DeviceConfig read_saved(const mrc::DeviceConfig& device, const fs::path& path)
{
    mrc::DeviceConfig found{device.dev};
    if (std::error_code ignored; !is_directory(path.parent_path(), ignored))
        return found;
    for (const ConfigFile& file : read_config_files(path.parent_path())) {
        for (const mrc::DeviceConfig& saved : file.config) {
            const bool shares_port = std::ranges::any_of(saved.planes, [&](const auto& theirs) {
                return std::ranges::any_of(device.planes, [&](const auto& ours) {
                    return ours.value.port == theirs.value.port;
                });
            });
            if (file.name == path ? saved.dev != device.dev
                                  : saved.dev == device.dev || shares_port)
                throw mrc::InvalidInput(
                    fmt::format("{} has {}, so {} cannot be saved as {}: edit that file instead",
                                file.name, saved.dev.value, device.dev.value, path.string()));
            if (file.name == path)
                found = saved;
        }
    }
    return found;
}

void apply_and_save(mrc::Control& control, const mrc::DeviceConfig& device, const Wish& wish,
                    const Invocation& call)
{
    mrc::preview_config(control, {device});
    const fs::path path = fs::path(wish.folder) / (wish.dev + ".conf");
    const std::string text = mrc::format_config({for_boot(device, wish, read_saved(device, path))});
    NewFile file(path, text);
    std::optional<NewFile> backup;
    if (exists(path)) {
        const std::string old(std::istreambuf_iterator<char>(*open_input(path)), {});
        if (old != text)
            backup.emplace(path.string() + ".old", old);
    }
    mrc::apply_config(control, {device});
    if (backup) {
        backup->commit();
        call.warn(fmt::format("{0} is replaced, and {0}.old is what it was", path.string()));
    }
    file.commit();
    if (wish.folder == boot_folder &&
        !fs::is_symlink("/etc/systemd/system/multi-user.target.wants/mrc.service"))
        call.warn("nothing applies the file at boot until you run 'systemctl enable mrc'");
}

void await_carriers(mrc::Control& control, const Wish& wish)
{
    const auto deadline = std::chrono::steady_clock::now() + carrier_patience;
    const auto is_awaited = [&](const mrc::Plane& plane) {
        return plane.state == mrc::PlaneState::down && mrc::contains(wish.ports, plane.port);
    };
    while (std::ranges::any_of(control.planes(wish.dev), is_awaited) &&
           std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(carrier_interval);
}

std::string up(Arguments& arguments, Invocation& call)
{
    const Wish wish = read_wish(arguments);
    if (!call.flags.contains("--force"))
        refuse_default_route(wish);
    mrc::load_module();
    mrc::Control control;
    const mrc::DeviceConfig device = wanted_config(control, wish);
    std::vector<std::string> doubts;
    mrc::config::add_doubts(device, doubts);
    std::ranges::for_each(doubts, call.warn);
    if (call.flags.contains("--save"))
        apply_and_save(control, device, wish, call);
    else
        mrc::apply_config(control, {device});

    await_carriers(control, wish);
    mrc::Diagnosis diagnosis = mrc::diagnose(wish.dev);
    check_saved(diagnosis, wish.folder, wish.dev);
    call.status = diagnosis.healthy() ? success : degraded;
    return call.json ? to_json(diagnosis) : to_text(diagnosis);
}

constexpr std::string_view details = R"(Keywords and options:
  address LIST  the node's, such as 10.0.0.1/24, or several with commas between
  dev NAME      the device (default mrc0)
  mtu N         for the ports; 9000 is fastest, if the switches allow it
  via ADDRESS   the next hop on every port, in a routed fabric
  saved FOLDER  the one that is applied at boot (default /etc/mrc)
  --save        write NAME.conf there, to keep all this across reboots
  --force       take a port that carries the default route

It brings the ports up, makes them planes, and runs 'doctor'. A device that exists
keeps what it has. If a step fails, nothing is changed. The exit status is 3 if
the device was made and doctor finds a fault, such as a loose cable.
)";

} // namespace

Object up_object()
{
    return {"up",
            {{.run = up,
              .synopsis = "PORT... address LIST [KEYWORD VALUE]... [--save] [--force]",
              .summary = "Make a working device of some ports",
              .details = details,
              .example = "eth1 eth2 address 10.0.0.1/24 --save",
              .flags = {"--save", "--force"}}}};
}

} // namespace mrcctl
