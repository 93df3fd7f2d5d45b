// SPDX-License-Identifier: GPL-2.0
#include "counters.hpp"

#include <array>

namespace mrc::text {
namespace {

using enum CounterOwner;

constexpr auto table = std::to_array<CounterWords>({
    {device, "data_sent", "Data packets sent, without resends"},
    {device, "data_received", "Data packets received, without duplicates"},
    {device, "resent", "Packets sent again"},
    {device, "spurious_resends", "Times that a resent packet's original proved to have arrived"},
    {device, "timeouts", "Times that a sender waited too long for an acknowledgement"},
    {device, "duplicates", "Data packets that arrived again"},
    {device, "held", "Packets that arrived before their turn, and waited for it"},
    {device, "placed_early", "Packets that arrived before their turn, and went to memory at once"},
    {device, "marked_received", "Data packets that a switch marked with ECN"},
    {device, "trimmed_received", "Data packets that a switch trimmed"},
    {device, "sacks_sent", "Selective acknowledgements sent"},
    {device, "nacks_sent", "Negative acknowledgements sent"},
    {device, "nacks_received", "Negative acknowledgements received"},
    {device, "rnr_naks_sent", "Messages refused for now, because no receive was posted"},
    {device, "path_probes_sent", "Probes that the module sent to learn the health of a path"},
    {device, "port_updates_sent", "Notices to peers that a plane has gone or returned"},
    {device, "port_updates_received", "Notices from peers that a plane has gone or returned"},
    {device, "datagrams_sent", "UD and QP1 messages sent"},
    {device, "datagrams_received", "UD and QP1 messages received"},
    {device, "qp_errors", "Queue pairs that failed"},
    {device, "cq_overflows", "Completions that found their queue full"},
    {device, "tx_no_memory", "A send window could not grow for lack of memory, and tries again"},
    {device, "tx_waits", "A sender found its planes full, and waited in line"},
    {device, "jobs_taken_over", "A CPU was late with a copy, so the QP did it itself"},
    {device, "cnps_sent", "Congestion notifications to plain RoCE peers"},
    {device, "cnps_received", "Congestion notifications from them"},
    {device, "roce_moves", "A QP with such a peer left a plane on which it got no answer"},
    {device, "page_faults", "A QP waited for pages of an on-demand region"},
    {device, "rx_bursts", "Buffers that arrived with several packets in them, by GSO or GRO"},
    {device, "rx_bad_icrc", "Its checksum was wrong"},
    {device, "rx_malformed", "Its headers or its length were wrong"},
    {device, "rx_bad_nesting", "It came inside a second outer header, or inside plain IP"},
    {device, "rx_no_qp", "No queue pair was ready for it"},
    {device, "rx_wrong_source",
     "Its addresses were not those of its queue pair's connection, or its source was not a node"},
    {device, "rx_bad_pkey", "Its partition key was wrong"},
    {device, "rx_bad_qkey", "Its queue key was wrong"},
    {device, "rx_outside_window", "Its sequence number or message number was outside the window"},
    {device, "rx_bad_feedback", "It acknowledged what had not been sent"},
    {device, "rx_no_receive", "It was UD or UC, and no receive was posted"},
    {device, "rx_no_answer", "It was a probe from a node that is not a peer, beyond 8192 a second"},
    {device, "rx_no_memory",
     "There was no room to keep it until its turn, or until its page came. Unless it was a "
     "datagram, it is sent again"},
    {plane, "tx_packets", "MRC packets of every kind sent", "TX-PACKETS"},
    {plane, "tx_bytes", "Bytes of MRC packets sent, without Ethernet's header"},
    {plane, "rx_packets", "MRC packets of every kind received", "RX-PACKETS"},
    {plane, "rx_bytes", "Bytes of MRC packets received, without Ethernet's header"},
    {plane, "lost", "Data packets sent on the plane and judged lost", "LOST"},
    {plane, "tx_refused", "Times that the port's queue was full", "REFUSED"},
    {plane, "rx_ecn_marked", "Packets that arrived marked with ECN", "ECN"},
    {plane, "rx_trimmed", "Packets that arrived trimmed", "TRIMMED"},
    {queue_pair, "sent", "Data packets sent, with resends"},
    {queue_pair, "resent", "Packets sent again"},
    {queue_pair, "timeouts", "Times that it waited too long for an acknowledgement"},
});

} // namespace

std::span<const CounterWords> all_counters()
{
    return table;
}

} // namespace mrc::text
