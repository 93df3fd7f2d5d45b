// SPDX-License-Identifier: GPL-2.0
#include "json_view.hpp"
#include "text_view.hpp"

#include <catch.hpp>

using namespace mrc;
using namespace mrcctl;

namespace {

template <typename Object>
std::string text_of(const Object& object)
{
    return to_table(std::vector{object}).render(false);
}

template <typename Object>
void check_json(const Object& object, const std::string& expected)
{
    CHECK(to_json(std::vector{object}) == "[\n" + expected + "\n]\n");
}

} // namespace

TEST_CASE("a device is shown")
{
    const Device device{"mrc0",
                        "mrc1",
                        true,
                        8,
                        7,
                        8900,
                        4096,
                        2500,
                        {4971, 4, 128, 1500, 10, 12, 48},
                        {{"sent", 1ULL << 63}}};
    CHECK(
        text_of(device) ==
        "DEV   RDMA  STATE  PLANES  SPEED  MTU   RDMA-MTU  UDP-PORT  BURST  PATHS  BASE-RTT  DSCP\n"
        "mrc0  mrc1  up     7/8     2.5G   8900  4096      4971      4      128    1.5ms     "
        "10/12/48\n");
    check_json(device,
               R"({"dev":"mrc0","rdma_name":"mrc1","state":"up","planes":8,"planes_up":7,)"
               R"("speed_mbps":2500,"mtu":8900,"rdma_mtu":4096,"udp_port":4971,"burst":4,)"
               R"("paths":128,"base_rtt_us":1500,"dscp_data":10,"dscp_resend":12,)"
               R"("dscp_control":48,)"
               R"("dscp_trimmed":null,)"
               R"("dscp_trimmed_last_hop":null,)"
               R"("timestamps":null,)"
               R"("quick_adapt":null,)"
               R"("line_rate_mbps":null,)"
               R"("target_delay_us":null,)"
               R"("max_window":null,)"
               R"("fair_increase":null,)"
               R"("eta":null,)"
               R"("adjust_bytes":null,)"
               R"("adjust_period_us":null,)"
               R"("fast_scale_permille":null,)"
               R"("gamma_permille":null,)"
               R"("min_decrease_factor_permille":null,)"
               R"("adapt_gate":null,)"
               R"("adapt_delay_us":null,)"
               R"("equal_turns":null,"pin_classes":null,"control_pkey":null,"host_dev":null,)"
               R"("counters":{"sent":9223372036854775808}})");
}

TEST_CASE("a setting without a column is shown once it is changed")
{
    Device device;
    device.settings = {
        .dscp_trimmed = 49, .quick_adapt = 0, .line_rate_mbps = 2500, .eta = 0, .gamma = 750};
    CHECK_THAT(text_of(device), EndsWith("-/-/- quick-adapt off line-rate 2.5G gamma 0.75\n"));
}

TEST_CASE("a plane is shown")
{
    const Plane plane{"mrc0", 3, "eth1", Address::parse("fe80::2"), PlaneState::down, true,
                      9000,   0, {}};
    CHECK(text_of(plane) == "DEV   PLANE  PORT  STATE         SPEED  MTU   VIA      CPUS\n"
                            "mrc0  3      eth1  down,drained  -      9000  fe80::2  -\n");
    check_json(plane,
               R"({"dev":"mrc0","index":3,"port":"eth1","state":"down","drained":true,)"
               R"("speed_mbps":0,"mtu":9000,"via":"fe80::2","cpus":null,"cpus_chosen":false,)"
               R"("missing":false,)"
               R"("state_age_ms":0,"counters":{}})");
}

TEST_CASE("a plane shows whether its CPUs were chosen")
{
    Plane plane;
    plane.cpus = CpuSet{{0, 1, 2, 8}};
    CHECK_THAT(text_of(plane), EndsWith("  0-2,8 (auto)\n"));
    plane.cpus_chosen = true;
    CHECK_THAT(text_of(plane), EndsWith("  0-2,8\n"));
    CHECK_THAT(to_json(std::vector{plane}), Contains(R"("cpus":"0-2,8","cpus_chosen":true,)"));
}

TEST_CASE("a route is shown")
{
    Route route{"mrc0", Prefix::parse("10.2.0.0/16"), PathTemplate::parse("fc00:p800:hh::"), 512};
    route.srv6.uplink_mask = parse_ipv6("0:1ff::");
    CHECK(text_of(route) == "DEV   PREFIX       UPLINKS  SRV6\n"
                            "mrc0  10.2.0.0/16  512      fc00:p800:hh:: uplink-mask 0:1ff::\n");
    check_json(route, R"({"dev":"mrc0","prefix":"10.2.0.0/16","srv6":"fc00:p800:hh::",)"
                      R"("uplinks":512,"base":"fc00:800::","plane_mask":"0:f000::",)"
                      R"("uplink_mask":"0:1ff::","host_mask":"0:0:ff::","srh":null,"roce":false})");
    CHECK(text_of(Route{.dev = "mrc0", .prefix = route.prefix, .srv6 = {}, .roce = true}) ==
          "DEV   PREFIX       UPLINKS  SRV6\n"
          "mrc0  10.2.0.0/16  1        roce\n");
}

TEST_CASE("a path is shown")
{
    const Path path{"mrc0",
                    Address::parse("fd00::1"),
                    Address::parse("fd00::7"),
                    3,
                    2,
                    0xc001,
                    parse_ipv6("fc00:3::"),
                    PathState::bad,
                    12345,
                    5,
                    900,
                    1,
                    61000,
                    true};
    CHECK(text_of(path) ==
          "DEV   PEER     PLANE  SLOT  ENTROPY     SRV6      STATE         FOR  RTT     SENT  "
          "LOSSES\n"
          "mrc0  fd00::7  3      2     0x0000c001  fc00:3::  bad,mtu-hole  61s  12.3us  900   5\n");
    check_json(path, R"({"dev":"mrc0","local":"fd00::1","peer":"fd00::7","plane":3,"slot":2,)"
                     R"("entropy":49153,"srv6":"fc00:3::","state":"bad","rtt_ns":12345,)"
                     R"("losses":5,"sent":900,"uplink":1,"state_age_ms":61000,"mtu_hole":true,)"
                     R"("srh":null,"profile":null,"slow_mbps":null,)"
                     R"("unresolved":false,"unanswered":false})");
}

TEST_CASE("a queue pair is shown")
{
    QueuePair qp{"mrc0", 17,   QpType::rc, QpState::rts, {}, Address::parse("10.0.0.2"),
                 18,     4096, 65536,      8192,         {}, {{"resent", 3}},
                 77,     "job"};
    CHECK(text_of(qp) == "DEV   QPN  TYPE  STATE  PEER      PEER-QPN  MTU   WINDOW  IN-FLIGHT  RTT "
                         " RESENT  PROCESS\n"
                         "mrc0  17   rc    rts    10.0.0.2  18        4096  65536   8192       -   "
                         " 3       job[77]\n");
    check_json(qp, R"({"dev":"mrc0","qpn":17,"type":"rc","state":"rts","local":null,)"
                   R"("peer":"10.0.0.2","peer_qpn":18,"path_mtu":4096,"window_bytes":65536,)"
                   R"("in_flight_bytes":8192,"rtt_ns":null,"pid":77,"process":"job","error":null,)"
                   R"("counters":{"resent":3}})");

    qp.process = "\033[2J";
    qp.error = {QpErrorCause::qp_silent, 12, 540};
    CHECK_THAT(text_of(qp), Contains("?[2J[77]\n    last error: retries exceeded after 540 "
                                     "ms: the peer's node answered but its queue pair"));
}

TEST_CASE("a queue pair's error is explained by its status, or else by its cause")
{
    CHECK_THAT(explain({QpErrorCause::request, 10}), StartsWith("remote access error"));
    CHECK_THAT(explain({QpErrorCause::cq_overflow}), Contains("queue overflowed"));
    CHECK(to_string(QpErrorCause{200}) == "unknown");
}

TEST_CASE("events that were missed are reported")
{
    const Event event{"mrc0", 9, 0, PlaneEvent{3, "eth4", PlaneState::down}, 2};
    CHECK_THAT(to_lines({event}),
               Contains(" mrc0 missed 2 events\n") && EndsWith(".000 mrc0 plane down: 3 (eth4)\n"));
    CHECK(to_json(event) == R"j({"dev":"mrc0","number":9,"time_us":0,"missed":2,)j"
                            R"j("text":"plane down: 3 (eth4)","kind":"plane","state":"down",)j"
                            R"j("plane":3,"port":"eth4"})j"
                            "\n");
}

TEST_CASE("listings of no object and of several are well formed")
{
    CHECK(to_table(std::vector<Path>{}).render(true).empty());
    CHECK(to_json(std::vector<Path>{}) == "[]\n");
    CHECK_THAT(to_json(std::vector<Path>(2)), Matches(R"(\[\n\{.*\},\n\{.*\}\n\]\n)"));
}

TEST_CASE("a name that is not UTF-8 still gives valid JSON")
{
    std::vector<Plane> planes(1);
    planes[0].port = "eth\xff";
    CHECK_THAT(to_json(planes), Contains("\"eth\xef\xbf\xbd\""));
}

TEST_CASE("counters wrap under their row, on request")
{
    const std::string long_name(70, 'x');
    Table table({"A", "B"});
    table.add({"one", "1"}, {{"sent", 10}, {"lost", 0}, {long_name, 7}});
    table.add({"three", "3"});
    CHECK(table.render(false) == "A      B\none    1\nthree  3\n");
    CHECK(table.render(true) ==
          "A      B\none    1\n    sent 10  lost 0\n    " + long_name + " 7\nthree  3\n");
}
