// SPDX-License-Identifier: GPL-2.0
#include "commands.hpp"

#include "reports.hpp"
#include "text/units.hpp"

#include <ostream>

namespace mrcctl {
namespace {

using namespace mrc::text;
using Number = std::optional<std::uint32_t>;

/// Which nodes are wanted, and what the plan does not decide of them.
struct Choice {
    Number plane;
    Number leaf;
    Number spine;
    Number port;
    std::optional<std::string> dev;
    std::uint32_t mtu = 9000;
};

std::string host(const mrc::FabricPlan& plan, const Choice& choice, const Invocation& call)
{
    if (!choice.leaf || !choice.port || choice.plane || choice.spine)
        throw mrc::InvalidInput("a host is named by 'leaf N port N', and is in every plane");
    const mrc::DeviceConfig config =
        plan.host(*choice.leaf, *choice.port, choice.dev.value_or("mrc0"));
    if (call.flags.contains("--ip"))
        return mrc::ip_batch(config, choice.mtu);
    return call.json ? to_json(mrc::Config{config}) : mrc::format_config({config});
}

/// One at a time, since those of the largest fabric come to hundreds of megabytes.
std::string switches(const mrc::FabricPlan& plan, const Choice& choice, const Invocation& call)
{
    const char* separator = "[";
    const auto print = [&](const mrc::SwitchConfig& config) {
        call.out << (call.json ? separator + to_json(config) : mrc::ip_batch(config, choice.mtu));
        separator = ",";
    };
    // A mistake must show before anything is printed.
    if (choice.spine)
        std::ignore = plan.spine(0, *choice.spine);
    const std::uint32_t first = choice.plane.value_or(0);
    for (std::uint32_t plane = first; plane == first || (!choice.plane && plane < plan.planes());
         ++plane) {
        if (choice.leaf)
            print(plan.leaf(plane, *choice.leaf));
        if (choice.spine)
            print(plan.spine(plane, *choice.spine));
        if (!choice.leaf && !choice.spine)
            plan.for_each_switch(plane, print);
    }
    return call.json ? "]\n" : "";
}

std::string plan(Arguments& arguments, Invocation& call)
{
    mrc::FabricWish wish;
    Choice choice;
    arguments.read_keywords({
        keyword("planes", wish.planes, parse_number),
        keyword("radix", wish.radix, parse_number),
        keyword("hosts", wish.hosts, parse_number),
        keyword("spines", wish.spines, parse_number),
        keyword("plane", choice.plane, parse_number),
        keyword("leaf", choice.leaf, parse_number),
        keyword("spine", choice.spine, parse_number),
        keyword("port", choice.port, parse_number),
        keyword("dev", choice.dev),
        keyword("mtu", choice.mtu, parse_number),
    });
    const bool as_batch = call.flags.contains("--ip");
    if (as_batch && call.json)
        throw mrc::InvalidInput("give either --ip or --json, not both");
    const mrc::FabricPlan fabric(wish);
    if (choice.port || choice.dev)
        return host(fabric, choice, call);
    if (choice.plane || choice.leaf || choice.spine || as_batch)
        return switches(fabric, choice, call);
    return call.json ? to_json(fabric) : to_text(fabric);
}

constexpr std::string_view details = R"(The fabric:
  planes N  default 8
  radix N   ports on each switch (default 512)
  hosts N   by default as many as fit
  spines N  in each plane; by default half the radix, for full bandwidth

With those alone it prints the size and the uSIDs. For configurations, add:
  leaf N port N [dev NAME]  a host's, for 'config apply'; with --ip, that of its
                            ports, for 'ip -batch'
  plane N leaf N            a leaf's, for 'ip -batch'
  plane N spine N           a spine's
  plane N                   those of all the switches of a plane
  --ip                      those of all the switches
  mtu N                     of the ports (default 9000)
)";

} // namespace

Object fabric_object()
{
    return {"fabric",
            {{.name = "plan",
              .run = plan,
              .synopsis = "[KEYWORD VALUE]... [--ip]",
              .summary = "Size a two-tier SRv6 fabric, and configure any node of it",
              .details = details,
              .example = "planes 8 radix 64 hosts 1000 leaf 3 port 7",
              .flags = {"--ip"}}}};
}

} // namespace mrcctl
