// SPDX-License-Identifier: GPL-2.0
// What mrcctl decides before it turns to the kernel. The scenarios cover the rest.
#include "command_line.hpp"
#include "commands.hpp"
#include "help.hpp"
#include "text/syntax.hpp"
#include "text/units.hpp"

#include <catch.hpp>

#include <iterator>
#include <sstream>

using namespace mrcctl;
using namespace mrc::text;

namespace {

std::vector<std::string> split(const std::string& line)
{
    std::istringstream stream(line);
    return {std::istream_iterator<std::string>(stream), {}};
}

template <typename Reader>
auto read_with(Reader reader, const std::string& line)
{
    const auto words = split(line);
    Arguments arguments(words);
    return reader(arguments);
}

mrc::PlaneOptions plane_options(const std::string& line)
{
    return read_with([](Arguments& words) { return read_plane_options(words, "eth1"); }, line);
}

std::string output_of(const std::vector<std::string>& words)
{
    std::ostringstream out;
    std::ostringstream errors;
    CHECK(run(words, out, errors) == success);
    CHECK(errors.str().empty());
    return out.str();
}

void check_mistake(const std::vector<std::string>& words, const std::string& reason)
{
    std::ostringstream out;
    std::ostringstream errors;
    CHECK(run(words, out, errors) == bad_usage);
    CHECK(out.str().empty());
    CHECK_THAT(errors.str(), StartsWith("mrcctl: ") && Contains(reason));
    CHECK(errors.str().find('\n') == errors.str().size() - 1);
}

} // namespace

TEST_CASE("each setting lands in its own member")
{
    CHECK(read_with(read_settings, "dscp-control 0x30 udp-port 4971 burst 2 paths 64 base-rtt "
                                   "1.5ms dscp-data 010 dscp-resend 12") ==
          mrc::Settings{4971, 2, 64, 1500, 10, 12, 48});
    CHECK(read_with(read_settings, "base-rtt auto") == mrc::Settings{.base_rtt_us = 0});
    CHECK(read_with(
              read_settings,
              "dscp-trimmed 1 dscp-trimmed-last-hop 2 timestamps on quick-adapt off "
              "line-rate 2.5G target-delay 3us max-window 4 fair-increase 5 eta 6 adjust-bytes 7 "
              "adjust-period 8ms fast-scale 1.5 gamma .8 min-decrease-factor 0.125 adapt-gate 9 "
              "adapt-delay auto") == mrc::Settings{{}, {},   {},   {},   {},  {}, {}, 1,
                                                   2,  1,    0,    2500, 3,   4,  5,  6,
                                                   7,  8000, 1500, 800,  125, 9,  0});
}

TEST_CASE("times convert exactly, in both directions")
{
    CHECK(parse_time_us("20us") == 20);
    CHECK(parse_time_us("1.001ms") == 1001);
    CHECK(parse_time_us(".25s") == 250000);
    CHECK(parse_time_us("3.000us") == 3);
    for (const std::uint32_t time_us : {1U, 999U, 1000U, 1001U, 123456U, 1000000U, 4294967295U})
        CHECK(parse_time_us(format_time_us(time_us)) == time_us);
}

TEST_CASE("a plane takes an index and a next hop")
{
    const auto options = plane_options("via fe80::2 index 3");
    CHECK(options.index == 3U);
    CHECK(options.via == mrc::Address::parse("fe80::2"));
}

TEST_CASE("a list of CPUs is printed as Linux would, however it was typed")
{
    const auto [typed, printed] = GENERATE(table<std::string, std::string>({
        {"0", "0"},
        {"0-3,8", "0-3,8"},
        {"8,1,0,3-3", "0-1,3,8"},
        {"2-5,4-7,010", "2-7,10"},
        {"0-8191", "0-8191"},
    }));
    CHECK(plane_options("cpus " + typed).cpus == mrc::CpuSet::parse(printed));
    CHECK(to_string(mrc::CpuSet::parse(typed)) == printed);
}

TEST_CASE("a name in a command stays one word of text")
{
    CHECK(cpus_command("a;b", "it's", {}) == R"(mrcctl plane set 'a;b' 'it'\''s' cpus auto)");
}

TEST_CASE("a route mixes letters and explicit masks")
{
    const auto route = read_with(
        read_route,
        "mrc0 10.2.0.0/16 uplinks 512 srv6 fc00:p800:: uplink-mask 0:1ff:: host-mask ::3f");
    CHECK(route.dev == "mrc0");
    CHECK(route.prefix == mrc::Prefix::parse("10.2.0.0/16"));
    CHECK(route.uplinks == 512);
    CHECK(route.srv6 == mrc::PathTemplate{mrc::parse_ipv6("fc00:800::"),
                                          mrc::parse_ipv6("0:f000::"), mrc::parse_ipv6("0:1ff::"),
                                          mrc::parse_ipv6("::3f")});
}

TEST_CASE("a mistake gets one line that names it")
{
    const auto [line, reason] = GENERATE(table<std::string, std::string>({
        {"link show", "unknown object 'link': expected status, top, "},
        {"path add", "unknown command 'add': expected show"},
        {"-x dev show", "unknown option '-x'"},
        {"dev show --full", "unknown option '--full': see 'mrcctl dev show --help'"},
        {"path deny mrc0", "missing which paths"},
        {"path show state sick", "unknown state 'sick': expected good, suspect, bad,"},
        {"probe", "missing the peer's address"},
        {"top every 0s", "every: it cannot be zero"},
        {"-j stats --prometheus", "not both"},
        {"config apply /no/such/file", "/no/such/file: cannot read it: No such file"},
        {"config apply - wait 3", "'3'"},
        {"config apply /dev/zero", "at most 16 MiB"},
        {"fabric plan radix 64 hosts 2049", "radix 64, hosts must be from 1 to 2048"},
        {"fabric plan radix 7", "radix must be even"},
        {"fabric plan radix 8 hosts 5 leaf 2 port 2", "port must be from 1 to 1"},
        {"fabric plan plane 8", "plane must be from 0 to 7"},
        {"fabric plan port 1", "'leaf N port N'"},
        {"fabric plan plane 0 leaf 1 spine 256", "spine must be from 0 to 255"},
        {"up eth1 eth2", "give the ports, and then 'address"},
        {"up address 10.0.0.1/24", "give the ports"},
        {"up eth1 address 10.0.0.1", "'10.0.0.1' needs a prefix length"},
        {"test node2", "'node2' is not an IPv4 or IPv6 address"},
        {"fleet write /dev/null out", "/dev/null: the file is empty"},
        {"dev del -- -a -b", "unexpected '-b'"},
        {"dev add", "missing the device"},
        {"dev add mrc0 colour red", "unknown keyword 'colour': expected udp-port, burst,"},
        {"dev set mrc0", "missing a setting"},
        {"dev set mrc0 burst", "missing a value after 'burst'"},
        {"dev set mrc0 burst 1 burst 2", "'burst' is given twice"},
        {"dev set mrc0 burst 4k", "burst: '4k' is not an unsigned number"},
        {"dev set mrc0 burst -1", "burst: '-1' is not an unsigned number"},
        {"dev set mrc0 burst [1]", "burst: '[1]' is not an unsigned number"},
        {"dev set mrc0 paths 4294967297", "paths: '4294967297' is too large"},
        {"dev set mrc0 base-rtt 20", "base-rtt: '20' is not a time with a unit"},
        {"dev set mrc0 base-rtt .ms", "is not a time with a unit"},
        {"dev set mrc0 base-rtt 1.0.0ms", "is not a time with a unit"},
        {"dev set mrc0 base-rtt 0.5us", "is not a whole number of microseconds"},
        {"dev set mrc0 base-rtt 4295s", "'4295s' is too large"},
        {"dev set mrc0 burst 0", "burst must be from 1 to 16"},
        {"dev set mrc0 gamma 1.5", "gamma must be at most 1\n"},
        {"dev set mrc0 gamma 0.0001", "is not a whole number of thousandths"},
        {"dev set mrc0 gamma 0,8", "gamma: '0,8' is not a decimal number"},
        {"dev set mrc0 line-rate 100", "is not a speed with a unit"},
        {"dev set mrc0 timestamps maybe", "is neither yes nor no"},
        {"dev set mrc0 base-rtt 0us", "say 'auto'"},
        {"dev del mrc0 mrc1", "unexpected 'mrc1'"},
        {"-j qp show mrc0 mrc1", "unexpected 'mrc1'"},
        {"plane set mrc0 eth1", "then 'cpus LIST' or 'cpus auto'"},
        {"plane set mrc0 cpus 0", "give the device, the port"},
        {"plane set mrc0 eth1 cpus 3-1", "cpus: the range 3-1 runs backwards: write 1-3"},
        {"plane set mrc0 eth1 cpus 0,", "'0,' is not a list of CPUs"},
        {"plane set mrc0 eth1 cpus 1-", "'1-' is not a list of CPUs"},
        {"plane set mrc0 eth1 cpus 1-2-3", "'1-2-3' is not a list of CPUs"},
        {"plane set mrc0 eth1 cpus 0xf", "'0xf' is not a list of CPUs"},
        {"plane set mrc0 eth1 cpus 0-8192", "there is no CPU 8192"},
        {"plane add mrc0 eth1 cpus 4294967296", "there is no CPU 4294967296"},
        {"plane drain mrc0", "missing the port"},
        {"plane add mrc0 eth1 via fe80::g", "via: 'fe80::g' is not an IPv4 or IPv6 address"},
        {"route del mrc0", "missing the prefix"},
        {"route add mrc0 fd00::/64", "missing 'srv6 TEMPLATE'"},
        {"route add mrc0 fd00::/64 srv6 fc00:x::", "srv6: 'fc00:x::' is not a template"},
        {"route add mrc0 fd00::/64 srv6 fc00:: host-mask 255", "host-mask: '255' is not written"},
        {"route add mrc0 fd00::/64 srv6 fc00:p:: plane-mask ::7", "plane-mask or 'p' digits"},
    }));
    CAPTURE(line);
    check_mistake(split(line), reason);
}

TEST_CASE("a line break in a word does not break the error")
{
    check_mistake({"two\nlines"}, "'two?lines'");
}

TEST_CASE("every command has help with an example")
{
    const std::string overview = output_of({"--help"});
    for (const Object& object : objects()) {
        for (const Command& command : object.commands) {
            const std::string name = full_name(object, command);
            const std::string text = output_of(split(name + " --help"));
            CHECK(output_of(split(name + " help")) == text);
            CHECK_THAT(overview, Contains("  " + name + " "));
            CHECK_THAT(output_of({std::string(object.name), "help"}), Contains("mrcctl " + name));
            CHECK_THAT(text, Contains("Example:\n  mrcctl " + name + " "));
            for (const std::string_view flag : command.flags)
                CHECK_THAT(std::string(command.details), Contains(std::string(flag)));
        }
    }
}

TEST_CASE("measurements are rounded for people")
{
    CHECK(format_rate(0) == "0");
    CHECK(format_rate(999.6e6) == "1G");
    CHECK(format_rate(12345) == "12.3k");
    CHECK(format_percent(0) == "0%");
    CHECK(format_percent(1e-7) == "<0.01%");
    CHECK(format_percent(0.0123) == "1.2%");
    CHECK(format_percent(1) == "100%");
    CHECK(format_age(119'999) == "119s");
    CHECK(format_age(3 * 86'400'000ULL) == "3d");
}

TEST_CASE("output that cannot be written is a failure")
{
    std::ostream closed(nullptr);
    std::ostringstream errors;
    CHECK(run({"--version"}, closed, errors) == failure);
    CHECK(errors.str() == "mrcctl: cannot write the output\n");
}
