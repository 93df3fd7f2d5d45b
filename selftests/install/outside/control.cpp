// SPDX-License-Identifier: GPL-2.0
// Written against release 0.1.0, and it uses something from every header of that. It must keep
// building and running as it stands: a later interface gets a program of its own.
#include <mrc/activity.hpp>
#include <mrc/address.hpp>
#include <mrc/config.hpp>
#include <mrc/control.hpp>
#include <mrc/doctor.hpp>
#include <mrc/error.hpp>
#include <mrc/events.hpp>
#include <mrc/fabric.hpp>
#include <mrc/map.hpp>
#include <mrc/objects.hpp>
#include <mrc/path_template.hpp>
#include <mrc/probe.hpp>
#include <mrc/profile.hpp>
#include <mrc_netlink.h>

#include <iostream>
#include <sstream>

namespace {

void expect(const std::string& text, const std::string& part)
{
    if (text.find(part) == std::string::npos)
        throw std::runtime_error("'" + part + "' is not in '" + text + "'");
}

void use_values()
{
    const auto peer = mrc::Address::parse("fd00::7");
    expect(mrc::to_string(mrc::PathTemplate::parse("fcbb:p0uu:hh::").fill(3, 2, peer)),
           "fcbb:3002:7::");
    expect(to_string(mrc::PathSelector{.plane = 3, .slot = 1}), "plane 3 slot 1");
    expect(to_string(mrc::ProfileMode::listed), "explicit");
    expect(mrc::explain({mrc::QpErrorCause::cq_overflow}), "overflowed");
    expect(describe(mrc::Event{.dev = "mrc0", .subject = mrc::PlaneEvent{3, "eth4"}}),
           "plane down: 3 (eth4)");
}

/// It only lists, and works with the module or without.
void use_netlink()
{
    try {
        for (const mrc::Device& device : mrc::Control().devices())
            std::cout << device.dev << '\n';
    } catch (const mrc::Error& error) {
        expect(error.what(), "the " MRC_GENL_NAME " module is not loaded");
    }
}

void use_monitoring()
{
    mrc::Snapshot snapshot;
    snapshot.devices.emplace_back().dev = "mrc0";
    snapshot.devices[0].counters = {{"resent", 5}};
    expect(to_prometheus(snapshot), "mrc_resent_total{dev=\"mrc0\"} 5");
}

void use_diagnosis()
{
    mrc::Tally tally;
    tally.add({.sent = true, .rtt_ns = 7000});
    expect(std::to_string(tally.mean_rtt_ns().value_or(0)), "7000");
    expect(to_string(mrc::Severity::warning), "warning");
    expect(describe(mrc::Fault{{.kind = mrc::ElementKind::leaf, .leaf = 1}}),
           "leaf 0001 passes nothing");
}

void use_fabric_and_config()
{
    mrc::DeviceConfig host = mrc::FabricPlan({.planes = 2, .radix = 8}).host(1, 1, "mrc0");
    host.settings.adapt_gate = 4;
    std::istringstream file(mrc::format_config({host}));
    expect(mrc::format_config(mrc::parse_config(file)), "adapt-gate 4\n    plane eth1 index 0");
}

} // namespace

int main()
try {
    use_values();
    use_netlink();
    use_monitoring();
    use_diagnosis();
    use_fabric_and_config();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
