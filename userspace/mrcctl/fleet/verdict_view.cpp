// SPDX-License-Identifier: GPL-2.0
#include "json.hpp"
#include "table.hpp"
#include "verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mrcctl::fleet {
namespace {

using Pairs = decltype(Verdict::reach)::mapped_type;

constexpr std::size_t most_hosts_in_grid = 64;

std::size_t count(const Pairs& pairs, Reach reach)
{
    return static_cast<std::size_t>(std::ranges::count(pairs, reach, &Pairs::value_type::second));
}

std::string grid(const Inventory& fleet, std::uint32_t plane, const Pairs& pairs)
{
    std::string text = fmt::format("\nPlane {}, from each host to each, in the same order (. all "
                                   "paths, + some, x none, - not probed):\n",
                                   plane);
    for (std::size_t from = 0; from < fleet.hosts.size(); ++from) {
        text += "  ";
        for (std::size_t to = 0; to < fleet.hosts.size(); ++to) {
            const auto pair = pairs.find({from, to});
            text += pair == pairs.end() ? '-' : ".+x"[static_cast<int>(pair->second)];
        }
        text += "  " + fleet.hosts[from].name + '\n';
    }
    return text;
}

} // namespace

std::string to_text(const Inventory& fleet, const Verdict& verdict)
{
    Table table({"PLANE", "PAIRS", "ALL-PATHS", "SOME", "NONE"});
    std::string grids;
    for (const auto& [plane, pairs] : verdict.reach) {
        Table::Cells cells{std::to_string(plane), std::to_string(pairs.size())};
        for (const Reach reach : {Reach::all, Reach::some, Reach::none})
            cells.push_back(std::to_string(count(pairs, reach)));
        table.add(cells);
        if (count(pairs, Reach::all) != pairs.size() && fleet.hosts.size() <= most_hosts_in_grid)
            grids += grid(fleet, plane, pairs);
    }
    std::string text = table.render(false) + grids;
    text += text.empty() ? "" : "\n";
    for (const FleetFault& fault : verdict.faults)
        text += fault.text + '\n';
    return text + (verdict.faults.empty() ? "Nothing is wrong.\n" : "");
}

std::string to_json(const Inventory& fleet, const Verdict& verdict)
{
    Json planes = Json::array();
    for (const auto& [plane, pairs] : verdict.reach) {
        Json ailing = Json::array();
        for (const auto& [ends, reach] : pairs)
            if (reach != Reach::all)
                ailing.push_back({{"from", fleet.hosts[ends.first].name},
                                  {"to", fleet.hosts[ends.second].name},
                                  {"paths", reach == Reach::some ? "some" : "none"}});
        planes.push_back({{"plane", plane}, {"pairs", pairs.size()}, {"ailing", ailing}});
    }
    Json faults = Json::array();
    for (const FleetFault& fault : verdict.faults)
        faults.push_back({{"kind", fault.kind},
                          {"host", fault.host},
                          {"plane", fault.plane},
                          {"text", fault.text}});
    return one_line({{"healthy", verdict.faults.empty()}, {"planes", planes}, {"faults", faults}}) +
           '\n';
}

} // namespace mrcctl::fleet
