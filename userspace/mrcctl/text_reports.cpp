// SPDX-License-Identifier: GPL-2.0
#include "cells.hpp"
#include "reports.hpp"
#include "table.hpp"
#include "text/counters.hpp"
#include "text/syntax.hpp"
#include "text_view.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mrcctl {
namespace {

using mrc::to_string;
using std::to_string;
using namespace mrc::text;

constexpr std::size_t peers_shown = 5;
constexpr std::size_t failures_shown = 3;
constexpr std::uint64_t histogram_width = 40;

/// 131072 as 131,072.
std::string grouped(std::uint64_t number)
{
    std::string digits = to_string(number);
    for (auto place = std::ssize(digits) - 3; place > 0; place -= 3)
        digits.insert(static_cast<std::size_t>(place), ",");
    return digits;
}

std::string device_heading(const mrc::Device& device, const Overview& overview)
{
    std::string text = fmt::format(
        "{}: {}, {} of {} up{}, RDMA MTU {}\n", device.dev, device.up ? "up" : "down",
        device.planes_up, count_of(device.planes, "plane"),
        device.speed_mbps != 0 ? ", " + format_speed(device.speed_mbps) : "", device.rdma_mtu);
    for (const mrc::Usage& usage : overview.diagnosis.usages)
        if (usage.dev == device.dev)
            text += fmt::format("  {} is GID {}\n", to_string(usage.address), usage.gid_index);
    return text;
}

Table plane_table(const std::vector<mrc::PlaneActivity>& planes)
{
    Table table({"PLANE", "PORT", "STATE", "SPEED", "TX", "RX", "SHARE", "LOSS"});
    for (const auto& busy : planes)
        table.add({to_string(busy.plane.index), busy.plane.port, state_cell(busy.plane),
                   speed_cell(busy.plane.speed_mbps), format_rate(busy.tx_bits_per_second) + "b/s",
                   format_rate(busy.rx_bits_per_second) + "b/s", format_percent(busy.share),
                   format_percent(busy.loss)});
    return table;
}

std::string peer_table(const mrc::Snapshot& snapshot, const std::string& dev)
{
    const auto peers = mrc::summarize_peers(snapshot, dev);
    Table table({"PEER", "QPS", "GOOD", "SUSPECT", "BAD", "DENIED", "RTT"});
    for (const auto& peer : std::span(peers).first(std::min(peers.size(), peers_shown)))
        table.add({to_string(peer.peer), to_string(peer.queue_pairs), to_string(peer.paths.good),
                   to_string(peer.paths.suspect), to_string(peer.paths.bad),
                   to_string(peer.paths.denied), rtt_cell(peer.rtt_ns)});
    return table.render(false) +
           (peers.size() > peers_shown
                ? fmt::format("and {} more, no worse off\n", peers.size() - peers_shown)
                : "");
}

std::string paragraph(const std::string& text)
{
    return text.empty() ? text : text + '\n';
}

std::string finding_lines(const mrc::Finding& finding)
{
    const std::string subject = finding.dev + (finding.dev.empty() ? "" : " ") + finding.check;
    return fmt::format("{:<8} {}: {}\n", to_string(finding.severity), subject, finding.text) +
           (finding.fix.empty() ? "" : fmt::format("{:<8} fix: {}\n", "", finding.fix));
}

/// An index can differ from node to node, so it is given only where a program has no better way.
std::string usage_lines(const mrc::Usage& usage)
{
    const bool ipv4 = usage.address.is_ipv4();
    const bool ucx_finds_it = ipv4 && usage.prefix_length < 32;
    return fmt::format("\nFor programs on {0}, with {2} as GID {3}:\n"
                       "  perftest  ib_write_bw -d {1} -x {3}, or -R in place of -x\n"
                       "  UCX       UCX_NET_DEVICES={1}:1 {4}UCX_TLS=rc_verbs,ud_verbs,self,sm\n"
                       "  NCCL      NCCL_IB_HCA=={1} NCCL_SOCKET_IFNAME=={0}\n"
                       "            NCCL_IB_ADDR_FAMILY={5} NCCL_IB_ADDR_RANGE={6}\n"
                       "            NCCL_NET_GDR_LEVEL=LOC NCCL_PROTO=Simple\n",
                       shell_word(usage.dev), shell_word(usage.rdma_name), to_string(usage.address),
                       usage.gid_index,
                       ucx_finds_it ? "" : fmt::format("UCX_IB_GID_INDEX={} ", usage.gid_index),
                       ipv4 ? "AF_INET" : "AF_INET6",
                       to_string(mrc::Prefix{usage.address, usage.prefix_length}.network()));
}

std::string histogram_lines(const mrc::RttHistogram& rtt)
{
    const auto first = rtt.quantile_ns(0);
    if (!first)
        return {};
    const std::uint64_t tallest = *std::max_element(rtt.buckets.begin(), rtt.buckets.end());
    std::string text = "  round trips, up to:\n";
    for (std::size_t bucket = 0; bucket < rtt.buckets.size(); ++bucket) {
        const std::uint64_t bound_ns = mrc::RttHistogram::bound_ns(bucket);
        const std::uint64_t count = rtt.buckets[bucket];
        const std::string bar((count * histogram_width + tallest - 1) / tallest, '#');
        if (bound_ns >= first && bound_ns <= rtt.quantile_ns(1))
            text += fmt::format("  {:>10} {:>10}{}{}\n", format_time_ns(bound_ns), count,
                                bar.empty() ? "" : " ", bar);
    }
    return text;
}

std::string device_stats(const mrc::Device& device, const mrc::Snapshot& snapshot)
{
    mrc::Counters counts;
    mrc::Counters drops;
    for (const mrc::Counter& counter : device.counters)
        (mrc::counts_drops(counter) ? drops : counts).push_back(counter);

    Table::Cells headings{"PLANE", "PORT"};
    for (const CounterWords& counter : all_counters())
        if (!counter.heading.empty())
            headings.emplace_back(counter.heading);
    headings.insert(headings.end(), {"RTT-50%", "RTT-99%"});
    Table table(headings);
    mrc::RttHistogram rtt;
    for (const mrc::Plane& plane : snapshot.planes) {
        if (plane.dev != device.dev)
            continue;
        Table::Cells cells{to_string(plane.index), plane.port};
        for (const CounterWords& counter : all_counters())
            if (!counter.heading.empty())
                cells.push_back(to_string(mrc::value_of(plane.counters, counter.name)));
        for (const double quantile : {0.5, 0.99})
            cells.push_back(rtt_cell(plane.rtt.quantile_ns(quantile)));
        table.add(cells);
        rtt += plane.rtt;
    }
    return fmt::format("{}\n  counters:\n{}  dropped on arrival:\n{}{}\n{}", device.dev,
                       wrap(counts), wrap(drops), histogram_lines(rtt), table.render(false));
}

std::string loss_cell(const mrc::Tally& tally)
{
    return tally.sent == 0 ? "not sent" : fmt::format("{}/{}", tally.lost(), tally.sent);
}

std::string timed(const mrc::Tally& tally, std::uint64_t rtt_ns)
{
    return tally.answered != 0 ? format_time_ns(rtt_ns) : absent;
}

Table loop_table(const mrc::FabricMap& map)
{
    Table table({"PLANE", "TESTS", "SRV6", "SMALL-LOST", "FULL-LOST", "RTT"});
    for (const mrc::Loop& loop : map.loops)
        table.add({to_string(loop.element.plane), to_string(loop.element.kind),
                   to_string(loop.srv6), loss_cell(loop.small), loss_cell(loop.full),
                   rtt_cell(loop.small.mean_rtt_ns())});
    return table;
}

} // namespace

std::string to_text(const Overview& overview)
{
    std::string text;
    for (const mrc::Device& device : overview.now.devices)
        text +=
            paragraph(device_heading(device, overview)) +
            paragraph(plane_table(mrc::plane_activity(overview.before, overview.now, device.dev))
                          .render(false)) +
            paragraph(peer_table(overview.now, device.dev));

    std::string trouble;
    for (const mrc::Finding& finding : overview.diagnosis.findings)
        if (finding.severity != mrc::Severity::ok)
            trouble += finding_lines(finding);
    const auto& failures = overview.failures;
    if (failures.size() > failures_shown)
        trouble += fmt::format("{} queue pairs failed lately; see 'mrcctl qp errors'. The last:\n",
                               failures.size());
    const auto shown = std::span(failures).last(std::min(failures.size(), failures_shown));
    trouble += to_lines({shown.begin(), shown.end()});
    return text + (trouble.empty() ? "Nothing is wrong.\n" : trouble);
}

std::string stats_text(const mrc::Snapshot& snapshot)
{
    std::string text;
    for (const mrc::Device& device : snapshot.devices)
        text += (text.empty() ? "" : "\n") + device_stats(device, snapshot);
    return text;
}

std::string to_text(const mrc::Diagnosis& diagnosis)
{
    std::string text;
    for (const mrc::Finding& finding : diagnosis.findings)
        text += finding_lines(finding);
    std::string advised;
    for (const mrc::Usage& usage : diagnosis.usages) {
        if (usage.dev != advised)
            text += usage_lines(usage);
        advised = usage.dev;
    }
    return text +
           (diagnosis.healthy() ? "\nThis node is healthy.\n" : "\nThis node is degraded.\n");
}

std::string to_text(const std::vector<mrc::ProbedPath>& paths)
{
    Table table({"PLANE", "SLOT", "SRV6", "STATE", "LOST", "MIN", "MEAN", "MAX"});
    std::size_t whole = 0;
    std::size_t silent = 0;
    for (const auto& [path, tally] : paths) {
        table.add({to_string(path.plane), to_string(path.slot), cell(path.srv6),
                   to_string(path.state), loss_cell(tally), timed(tally, tally.min_rtt_ns),
                   rtt_cell(tally.mean_rtt_ns()), timed(tally, tally.max_rtt_ns)});
        silent += tally.answered == 0;
        whole += tally.answered != 0 && tally.lost() == 0;
    }
    return table.render(false) + fmt::format("{}: {} lost nothing, {} lost some, {} lost all\n",
                                             count_of(paths.size(), "path"), whole,
                                             paths.size() - whole - silent, silent);
}

std::string to_text(const MapRound& round, bool with_loops)
{
    const mrc::FabricMap& map = round.map;
    std::string text = with_loops ? loop_table(map).render(false) : "";
    text += fmt::format("{}: {} in {}, which reach {} of {} far leaves\n", map.dev,
                        map.faults.empty() ? "no fault" : count_of(map.faults.size(), "fault"),
                        count_of(map.loops.size(), "loop"), map.far_leaves_probed, map.far_leaves);
    for (const mrc::Fault& fault : map.faults)
        text += mrc::describe(fault) + '\n';
    for (const mrc::Denial& denial : round.changes.allowed)
        text += "allowed " + to_string(denial.paths) + '\n';
    for (const mrc::Denial& denial : round.changes.denied)
        text += "denied " + to_string(denial.paths) + '\n';
    return text;
}

std::string to_text(const LinkTest& test)
{
    return fmt::format("rate        {}b/s to {}, and the data is right\n"
                       "round trip  {} for a small write, and {} for the slowest in 100\n\n",
                       format_rate(test.bits_per_second), to_string(test.peer),
                       format_time_ns(test.median_rtt_ns), format_time_ns(test.p99_rtt_ns)) +
           plane_table(test.planes).render(false);
}

std::string to_text(const mrc::FabricPlan& plan)
{
    using Plan = mrc::FabricPlan;
    return fmt::format("hosts     {} (at most {}), {} on each leaf\n", grouped(plan.hosts()),
                       grouped(plan.max_hosts()), plan.hosts_per_leaf()) +
           fmt::format("planes    {}, each of {} leaves and {} spines\n", plan.planes(),
                       plan.leaves(), plan.spines()) +
           fmt::format("switches  {}, of {} ports\n", grouped(plan.switches()), plan.radix()) +
           fmt::format("cables    {}\n", grouped(plan.cables())) +
           fmt::format("paths     {} between hosts on different leaves\n\n",
                       grouped(std::uint64_t{plan.planes()} * plan.spines())) +
           "uSIDs in fcbb:bb00::/32, where p is the plane:\n" +
           fmt::format("  leaves  p001 to p{:03x}\n", plan.leaves()) +
           fmt::format("  spines  p{:03x} to p{:03x}\n", Plan::first_spine_usid,
                       Plan::first_spine_usid + plan.spines() - 1) +
           fmt::format("  ports   p{:03x} to p{:03x}, on each leaf\n", Plan::port_usid_base + 1,
                       Plan::port_usid_base + plan.hosts_per_leaf()) +
           "A host's address is fd00:0:0:LEAF::PORT, in hexadecimal.\n";
}

} // namespace mrcctl
