// SPDX-License-Identifier: GPL-2.0
#include <mrc/error.hpp>
#include <mrc/path_template.hpp>

#include <catch.hpp>

using namespace mrc;

TEST_CASE("addresses keep their family and bytes")
{
    const auto ipv4 = Address::parse("192.0.2.7");
    CHECK(std::vector(ipv4.bytes().begin(), ipv4.bytes().end()) ==
          std::vector<std::uint8_t>{192, 0, 2, 7});
    CHECK(to_string(ipv4) == "192.0.2.7");
    CHECK(to_string(Address::parse("FD00:0:0:0::07")) == "fd00::7");
    CHECK(Address::parse("0.0.0.0") != Address::parse("::"));
}

TEST_CASE("a bad address is named in its error")
{
    const std::string text = GENERATE("", "10.1", "10.0.0.256", "fd00:::1", "fe80::1%eth0", "host");
    CHECK_THROWS_WITH(Address::parse(text), "'" + text + "' is not an IPv4 or IPv6 address");
}

TEST_CASE("a prefix's length suits its family")
{
    CHECK(to_string(Prefix::parse("fd00:0:0:2::/64")) == "fd00:0:0:2::/64");
    CHECK(to_string(Prefix::parse("0.0.0.0/0")) == "0.0.0.0/0");
    CHECK(Prefix::parse("10.0.0.1").length == 32);
    CHECK(Prefix::parse("fd00::1").length == 128);
    for (const char* text :
         {"10.0.0.0/33", "10.0.0.0/", "10.0.0.0/-1", "10.0.0.0/8x", "10.0.0.0/264"})
        CHECK_THROWS_WITH(Prefix::parse(text), Contains("from 0 to 32"));
    CHECK_THROWS_WITH(Prefix::parse("::/129"), Contains("from 0 to 128"));
}

TEST_CASE("a template's letters become masks")
{
    const auto paths = PathTemplate::parse("fcbb:bb00:p001:p8uu:p002:pchh::");
    CHECK(paths.base == parse_ipv6("fcbb:bb00:1:800:2:c00::"));
    CHECK(paths.plane_mask == parse_ipv6("0:0:f000:f000:f000:f000::"));
    CHECK(paths.uplink_mask == parse_ipv6("0:0:0:ff::"));
    CHECK(paths.host_mask == parse_ipv6("0:0:0:0:0:ff::"));
    CHECK(PathTemplate::parse("FCBB:BB00:P001:P8UU:P002:PCHH:0:0") == paths);
}

TEST_CASE("a template prints as it was written")
{
    const std::string text =
        GENERATE("fcbb:bb00:p001:p8uu:p002:pchh::", "::", "::h", "p::", "fc00::u:0:0:h",
                 "1:0:0:p::h", "1:0:p:0:u:0:h:0", "fc00:p0:u00:h000::", "fc00::1");
    CHECK(to_string(PathTemplate::parse(text)) == text);
}

TEST_CASE("a field that is not whole digits is not printed as letters")
{
    auto paths = PathTemplate::parse("fc00:p800::");
    paths.uplink_mask = parse_ipv6("0:1ff::");
    CHECK_FALSE(is_whole_digits(paths.uplink_mask));
    CHECK(to_string(paths) == "fc00:p800::");
}

TEST_CASE("a bad template is refused")
{
    const std::string text =
        GENERATE("", "fc00:x::", "fc00:ppppp::", "fc00:p", "10.0.0.h", "::10.0.0.h", "p::u::h");
    CHECK_THROWS_WITH(PathTemplate::parse(text), Contains("'" + text + "' is not a template"));
}
