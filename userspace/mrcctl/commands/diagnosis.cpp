// SPDX-License-Identifier: GPL-2.0
// The commands that look for faults. Each ends with the status `degraded` if it finds one.
#include "commands.hpp"

#include "json_view.hpp"
#include "repetition.hpp"
#include "reports.hpp"
#include "saved_check.hpp"
#include "text/syntax.hpp"

#include <algorithm>
#include <ostream>
#include <thread>

namespace mrcctl {
namespace {

using mrc::Control;
using namespace mrc::text;

std::string doctor(Arguments& arguments, Invocation& call)
{
    std::string saved = boot_folder;
    const auto dev = read_device_filter(
        arguments, {keyword("saved", saved, [](const std::string& path) { return path; })});
    mrc::Diagnosis diagnosis = mrc::diagnose(dev);
    check_saved(diagnosis, saved, dev);
    call.status = diagnosis.healthy() ? success : degraded;
    return call.json ? to_json(diagnosis) : to_text(diagnosis);
}

std::string probe(Arguments& arguments, Invocation& call)
{
    const auto peer = mrc::Address::parse(arguments.next("the peer's address"));
    mrc::ProbeOptions options{.full_size = call.flags.contains("--full")};
    arguments.read_keywords({
        keyword("count", options.count, parse_number),
        keyword("wait", options.wait, parse_duration),
        keyword("plane", options.paths.plane, parse_number),
        keyword("uplink", options.paths.uplink, parse_number),
    });
    Control control;
    const auto probed = mrc::probe_peer(control, peer, options);
    for (const mrc::ProbedPath& path : probed)
        if (path.tally.answered == 0 || path.tally.lost() != 0)
            call.status = degraded;
    return call.json ? to_json(probed) : to_text(probed);
}

std::string only_device(Control& control)
{
    const auto devices = control.devices();
    if (devices.empty())
        throw mrc::Error(ENODEV, "this network namespace has no mrc device: see 'mrcctl --help'");
    if (devices.size() > 1)
        throw mrc::InvalidInput("there are several devices: name one");
    return devices.front().dev;
}

bool has_news(const MapRound& round, const std::vector<mrc::Fault>& known)
{
    const auto alike = [](const mrc::Fault& a, const mrc::Fault& b) {
        return a.element == b.element && a.symptom == b.symptom;
    };
    const auto& faults = round.map.faults;
    return !std::equal(faults.begin(), faults.end(), known.begin(), known.end(), alike) ||
           !round.changes.denied.empty() || !round.changes.allowed.empty();
}

std::string map(Arguments& arguments, Invocation& call)
{
    mrc::MapOptions options;
    std::optional<std::chrono::microseconds> pause;
    const auto named =
        read_device_filter(arguments, {
                                          keyword("count", options.count, parse_number),
                                          keyword("wait", options.wait, parse_duration),
                                          keyword("leaves", options.far_leaves, parse_number),
                                          keyword("every", pause, parse_duration),
                                      });
    Control control;
    const std::string dev = named ? *named : only_device(control);
    mrc::Fence fence;
    std::optional<std::vector<mrc::Fault>> known;
    for (;;) {
        MapRound round{mrc::map_fabric(control, dev, options)};
        if (call.flags.contains("--deny"))
            round.changes = fence.update(control, round.map);
        if (!known || has_news(round, *known))
            call.out << (call.json ? to_json(round) : to_text(round, call.counters)) << std::flush;
        known = round.map.faults;
        call.status = round.map.faults.empty() ? success : degraded;
        if (!pause || !call.out)
            return {};
        std::this_thread::sleep_for(*pause);
    }
}

constexpr std::string_view doctor_details =
    R"(It checks the module, planes, next hops, MTUs, queues, CPUs, addresses, routes,
GIDs, peers, paths, memlock and the saved configuration, and prints settings for
perftest, UCX and NCCL. The exit status is 0 if the node is healthy, and 3 if it
is degraded.

Keywords:
  saved FILE  the file or folder that is applied at boot (default /etc/mrc)
)";

constexpr std::string_view probe_details = R"(Keywords and options:
  count N    probes on each path (default 5)
  wait TIME  for each answer (default 200ms)
  plane N    only this plane's paths
  uplink N   only those through this spine
  --full     make each probe as long as a full data packet

The exit status is 3 if a probe was lost.
)";

constexpr std::string_view map_details = R"(Keywords and options:
  count N     probes round each loop (default 100)
  wait TIME   for each probe to come back (default 100ms)
  leaves N    the most far leaves to visit (default 8)
  every TIME  go on for ever with this pause, and print what changes
  --deny      deny the paths through each fault; with 'every', allow them again
              once it is mended
  -s          also list every loop

It needs SRv6 routes, and nothing on any other node. The exit status is 3 if
there is a fault.
)";

} // namespace

std::vector<Object> diagnosis_objects()
{
    return {
        {"doctor",
         {{.run = doctor,
           .synopsis = "[DEV] [saved FILE]",
           .summary = "Check this node, and name each fault with its fix",
           .details = doctor_details}}},
        {"probe",
         {{.run = probe,
           .synopsis = "PEER [KEYWORD VALUE]... [--full]",
           .summary = "Measure loss and round trip on every path to a peer",
           .details = probe_details,
           .example = "fd00:0:0:2::7 count 20 --full",
           .flags = {"--full"}}}},
        {"map",
         {{.run = map,
           .synopsis = "[DEV] [KEYWORD VALUE]... [--deny]",
           .summary = "Find the faulty link or switch",
           .details = map_details,
           .example = "mrc0 every 10s --deny",
           .flags = {"--deny"}}}},
    };
}

} // namespace mrcctl
