// SPDX-License-Identifier: GPL-2.0
#include "config/check.hpp"
#include "config/steps.hpp"

#include <catch.hpp>

#include <sstream>

using namespace mrc;

namespace {

const std::string sample = R"(mrc-config 1

dev mrc0
    burst 4
    base-rtt 1.5ms
    plane eth1 index 0 via fe80::2
    plane eth2 index 1 drained yes
    address fd00:0:0:1::a/48
    address 10.0.1.1/16
    route fd00:0:0:2::/64 srv6 fcbb:bb00:p001:p800:p002:pchh:: uplink-mask 0:0:0:1ff:: uplinks 300
    deny peer fd00:0:0:2::/64 plane 1 uplink 7
    link up
end
)";

Config parse(const std::string& text)
{
    std::istringstream file(text);
    return parse_config(file);
}

std::string replaced(std::string text, const std::string& from, const std::string& to)
{
    REQUIRE_THAT(text, Contains(from));
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

std::string commands_between(const std::string& current, const std::string& wanted,
                             config::Action config::Step::*way = &config::Step::forward)
{
    std::string commands;
    for (const config::Step& step : config::steps_between(parse(current), parse(wanted)))
        commands += (step.*way).command + "\n";
    return commands;
}

} // namespace

TEST_CASE("a configuration is printed as it was read")
{
    const Config config = parse(sample);
    CHECK(format_config(config) == sample);
    REQUIRE(config.size() == 1);
    CHECK(config[0].settings == Settings{.burst = 4, .base_rtt_us = 1500});
    CHECK(config[0].planes.at(1).value == PlaneConfig{"eth2", 1, {}, true});
    CHECK(config[0].routes.at(0).line == 10);
}

TEST_CASE("a file means the same however it was saved")
{
    const auto [from, to] = GENERATE(table<std::string, std::string>({
        {"\n", "\r\n"},
        {"\n", "\r"},
        {"\n", "  # a remark\n\n \t\n"},
        {"mrc-config", "\xef\xbb\xbfmrc-config"},
        {"mrc-config", "# heading\nmrc-config"},
        {" ", "\t"},
        {" ", "\xc2\xa0"},
        {"    ", ""},
        {"end\n", "end"},
        {"fd00:0:0:1::a", "FD00:0000:0:1::A"},
        {"fcbb:bb00:p001:p800:p002:pchh", "FCBB:BB00:P001:P800:P002:PCHH"},
        {"uplinks 300", "uplinks 0X12C"},
        {"burst 4", "burst 4# comment"},
        {"burst 4", "BURST 4"},
        {"mrc-config 1\n\ndev", "MRC-Config 1\nDEV"},
        {"link up\nend", "Link UP\nEND"},
        {"index 1 drained yes", "INDEX 1 Drained ON"},
        {"via fe80::2", "via fe80::2%eth1"},
        {"1.5ms", "1.5 ms"},
        {"1.5ms", "1500\u00b5s"},
        {"1.5ms", "1500 \u03bcs"},
        {"1.5ms", "1500USEC"},
    }));
    CAPTURE(from, to);
    CHECK(format_config(parse(replaced(sample, from, to))) == sample);
}

TEST_CASE("a setting is taken as people write it")
{
    const auto [typed, plain] = GENERATE(table<std::string, std::string>({
        {"line-rate 100Gbit", "line-rate 100G"},
        {"line-rate 100g", "line-rate 100G"},
        {"line-rate 100Gb/s", "line-rate 100G"},
        {"line-rate 400 Mbps", "line-rate 400M"},
        {"line-rate 1.6T", "line-rate 1600G"},
        {"line-rate AUTO", "line-rate auto"},
        {"target-delay 20 us", "target-delay 20us"},
        {"max-window 256K", "max-window 262144"},
        {"max-window 1.5 MiB", "max-window 1572864"},
        {"dscp-data AF31", "dscp-data 26"},
        {"dscp-data cs6", "dscp-data 48"},
        {"dscp-data EF", "dscp-data 46"},
        {"timestamps yes", "timestamps on"},
        {"timestamps NO", "timestamps off"},
        {"mac 02:AB:00:00:00:01", "mac 02:ab:00:00:00:01"},
    }));
    CHECK_THAT(format_config(parse(replaced(sample, "burst 4", typed))), Contains(plain + "\n"));
}

TEST_CASE("what is valid but unlikely loads, with a warning that names its line")
{
    const auto warnings_of = [](const std::string& text) {
        std::istringstream file(text);
        std::vector<std::string> warnings;
        parse_config(file, warnings);
        return warnings;
    };
    const auto [from, to, doubt] = GENERATE(table<std::string, std::string, std::string>({
        {" uplinks 300\n    deny peer fd00:0:0:2::/64 plane 1 uplink 7", "",
         "line 10: the template has an uplink field"},
        {"route fd00:0:0:2::/64",
         "route fd00:0:0:2::", "line 10: fd00:0:0:2:: has no prefix length"},
        {"dev mrc0", "dev \"mrc9\"", "line 3: the quotes of \"mrc9\""},
        {"dev mrc0", "dev mrc0#new", "line 3: the '#' in mrc0#new"},
        {"plane 1 uplink", "plane 2 uplink", "line 11: this denies nothing"},
        {"uplink 7", "uplink 300", "line 11: this denies nothing"},
        {"10.0.1.1/16", "239.1.1.1/16", "line 9: 239.1.1.1 is a multicast address"},
        {"via fe80::2", "via ff02::2", "line 6: ff02::2 is a multicast address"},
    }));
    CHECK(warnings_of(sample).empty());
    const auto warnings = warnings_of(replaced(sample, from, to));
    REQUIRE(warnings.size() == 1);
    CHECK_THAT(warnings[0], StartsWith(doubt));
}

TEST_CASE("any name is saved so that it reads back, and is only text in a command")
{
    const std::string odd = replaced(replaced(sample, "mrc0", "#a"), "eth1", "it's;id");
    CHECK(format_config(parse(odd)) == odd);
    const std::string commands = commands_between("mrc-config 1", odd);
    CHECK_THAT(commands, Contains(R"(mrcctl plane add '#a' 'it'\''s;id' index 0)"));
    CHECK_THAT(commands, !Contains(" #a"));
}

TEST_CASE("another manager's address stays if the file says so")
{
    const std::string current = replaced(sample, "link up", "address 10.9.0.1/24\nlink up");
    CHECK(commands_between(current, sample) == "ip address del 10.9.0.1/24 dev mrc0\n");
    CHECK(
        commands_between(current, replaced(sample, "link up", "keep-other-addresses yes")).empty());
}

TEST_CASE("files can be joined")
{
    const std::string other = replaced(replaced(sample, "mrc0", "mrc1"), "eth", "ens");
    CHECK(parse(sample + other).size() == 2);
    CHECK_THROWS_WITH(parse(sample + sample), "line 16: mrc0 is given twice, first on line 3");
}

TEST_CASE("an error in a file gives the line and the cause")
{
    const auto [from, to, reason] = GENERATE(table<std::string, std::string, std::string>({
        {"mrc-config 1", "mrc-config 2", "line 1: the file has format 2"},
        {"mrc-config 1", "", "line 3: a configuration begins with 'mrc-config 1'"},
        {"dev mrc0", "", "line 4: expected 'dev NAME', not 'burst'"},
        {"dev mrc0", "dev a/b", "line 3: 'a/b' is not an interface name"},
        {"burst 4", "burst 17", "line 4: burst must be from 1 to 16"},
        {"burst 4", "line-rate 10GB/s", "line 4: '10GB/s' may mean bytes"},
        {"burst 4", "max-window 4G", "line 4: '4G' is too large"},
        {"burst 4", "dscp-data AF51", "line 4: 'AF51' is neither a number nor a class"},
        {"burst 4", "mac 01:00:5e:00:00:01", "line 4: '01:00:5e:00:00:01' is not a unicast MAC"},
        {"via fe80::2", "via fe80::2%eth2",
         "line 6: via: 'fe80::2%eth2' is not on this plane's port"},
        {"burst 4", "burst 4 5", "line 4: unexpected '5'"},
        {"burst 4", "burst 4\nburst 4", "line 5: 'burst' is given twice"},
        {"burst 4", "colour red", "line 4: unknown statement 'colour': expected plane,"},
        {"burst 4", std::string(5000, 'x'), "line 4: a line may be at most 4096 bytes"},
        {"burst 4", std::string("b\0u", 3), "UTF-16"},
        {"index 1", "index 0", "line 7: index 0 is given twice, first on line 6"},
        {"index 1", "index 16", "line 7: index must be from 0 to 15"},
        {" index 1", "", "line 7: missing 'index N'"},
        {"eth2", "eth1", "line 7: eth1 is given twice"},
        {"10.0.1.1/16", "10.0.1.1", "line 9: '10.0.1.1' needs a prefix length"},
        {"route fd00:0:0:2::", "route fd00:0:0:2::1", "line 10: fd00:0:0:2::1/64 has bits set"},
        {"uplinks 300", "uplinks 513", "line 10: the template's uplink field is too narrow"},
        {"0:0:0:1ff::", "0:0:0:fff::", "line 10: the template's base address has bits set"},
        {"uplink 7", "uplink 4096", "line 11: uplink must be from 0 to 4095"},
        {"link up", "link on", "line 12: the link is 'up' or 'down'"},
        {"end\n", "", "line 3: this device has no 'end'"},
    }));
    CAPTURE(reason);
    CHECK_THROWS_WITH(parse(replaced(sample, from, to)), Contains(reason));
    CHECK_THROWS_WITH(parse(replaced(replaced(sample, from, to), "\n", "\r\n")), Contains(reason));
}

TEST_CASE("a file that is cut short anywhere in a device is refused")
{
    for (std::size_t size = sample.find("dev") + 1; size < sample.size() - 1; ++size)
        CHECK_THROWS_AS(parse(sample.substr(0, size)), InvalidInput);
}

TEST_CASE("only what differs is changed")
{
    const auto [from, to, commands] = GENERATE(table<std::string, std::string, std::string>({
        {"link up", "link up", ""},
        {"burst 4", "", ""},
        {"burst 4", "burst 2", "mrcctl dev set mrc0 burst 2\n"},
        {"drained yes", "", "mrcctl plane undrain mrc0 eth2\n"},
        {"fe80::2", "fe80::3",
         "mrcctl plane del mrc0 eth1\nmrcctl plane add mrc0 eth1 index 0 via fe80::3\n"},
        {"eth1 index 0", "eth3 index 2",
         "mrcctl plane add mrc0 eth3 index 2 via fe80::2\nmrcctl plane del mrc0 eth1\n"},
        {"10.0.1.1", "10.0.1.2",
         "ip address del 10.0.1.1/16 dev mrc0\nip address add 10.0.1.2/16 dev mrc0\n"},
        {"deny", "#", "mrcctl path allow mrc0 peer fd00:0:0:2::/64 plane 1 uplink 7\n"},
        {"route", "#", "mrcctl route del mrc0 fd00:0:0:2::/64\n"},
        {"link up", "link down",
         "ip address del fd00:0:0:1::a/48 dev mrc0\nip link set mrc0 down\n"
         "ip address add fd00:0:0:1::a/48 dev mrc0\n"},
    }));
    CHECK(commands_between(sample, replaced(sample, from, to)) == commands);
}

TEST_CASE("a plane's CPUs change without detaching it, and only chosen ones are written")
{
    const auto with = [](const std::string& list) {
        return replaced(sample, "fe80::2", "fe80::2 cpus " + list);
    };
    const std::string set = "mrcctl plane set mrc0 eth1 cpus ";
    CHECK(format_config(parse(with("8,0-3"))) == with("0-3,8"));
    CHECK(format_config(parse(with("auto"))) == sample);
    CHECK(commands_between(with("0-1"), with("1,0")).empty());
    CHECK(commands_between(with("1"), with("2")) == set + "2\n");
    CHECK(commands_between(with("1"), with("2"), &config::Step::back) == set + "1\n");
    CHECK(commands_between(with("1"), sample) == set + "auto\n");
    CHECK_THAT(commands_between(with("1"), replaced(with("1"), "fe80::2", "fe80::3")),
               EndsWith("via fe80::3\n" + set + "1\n"));
    CHECK_THROWS_WITH(parse(with("3-1")), StartsWith("line 6: cpus: the range 3-1"));
}

TEST_CASE("each step knows its way back")
{
    const std::string wanted = replaced(replaced(sample, "burst 4", "burst 2"), "fe80::2", "::3");
    CHECK(commands_between(sample, wanted, &config::Step::back) ==
          "mrcctl dev set mrc0 burst 4\nmrcctl plane add mrc0 eth1 index 0 via fe80::2\n"
          "mrcctl plane del mrc0 eth1\n");
}

TEST_CASE("a route's plane field holds every plane at every step")
{
    const auto file = [](const std::string& rest) {
        return "mrc-config 1\ndev m\n" + rest + "end";
    };
    const std::string narrow = file("plane a index 1\nroute ::/0 srv6 :: plane-mask ::1\n");
    const std::string wide = file("plane a index 5\nroute ::/0 srv6 ::p\n");
    CHECK_THAT(commands_between(narrow, wide), StartsWith("mrcctl route del"));
    CHECK_THAT(commands_between(wide, narrow), StartsWith("mrcctl plane del"));
}

TEST_CASE("ports and queue pairs are checked before anything is changed")
{
    const Interface port{.ethernet = true, .mtu = 9000};
    InterfaceMap ports{{"eth1", port}, {"eth2", port}};
    Config current;
    std::vector<QueuePair> qps;
    std::string wanted = sample;
    const auto check = [&] { config::check_against(parse(wanted), current, ports, qps); };
    CHECK_NOTHROW(check());

    SECTION("a port that is missing")
    {
        ports.erase("eth2");
        CHECK_THROWS_WITH(check(), Contains("line 7: there is no port eth2"));
    }
    SECTION("a port of a bridge")
    {
        ports["eth1"].has_master = true;
        CHECK_THROWS_WITH(check(), Contains("line 6: eth1 belongs to a bridge"));
    }
    SECTION("a port of a device that the file leaves alone")
    {
        current = parse(replaced(sample, "mrc0", "mrc1"));
        CHECK_THROWS_WITH(check(), Contains("mrcctl plane del mrc1 eth1"));
    }
    SECTION("an address in use")
    {
        current = parse(sample);
        qps.resize(1);
        qps[0].dev = "mrc0";
        qps[0].local = Address::parse("10.0.1.1");
        CHECK_NOTHROW(check());
        wanted = replaced(sample, "10.0.1.1", "10.0.1.2");
        CHECK_THROWS_WITH(check(), Contains("uses the address 10.0.1.1/16"));
    }
}

TEST_CASE("profiles are printed as they were read, and only those named are changed")
{
    const std::string format = "    profile format 1 mode udp widths 8,8\n";
    const std::string evs = "    profile ev 18446744073709551615 mode explicit format 1 count 2\n"
                            "        ev c001 port 1\n"
                            "        ev c002 port 16 denied yes\n";
    const std::string with = replaced(sample, "    link", format + evs + "    link");
    CHECK(format_config(parse(with)) == with);
    CHECK(commands_between(with, with).empty());
    CHECK(commands_between(with, sample).empty());
    CHECK(commands_between(with, replaced(replaced(with, evs, ""), "8,8", "16")) ==
          "mrcctl profile del mrc0 ev 18446744073709551615\n"
          "mrcctl profile del mrc0 format 1\n"
          "# install profile format 1 on mrc0\n"
          "# install profile ev 18446744073709551615 on mrc0\n");

    const auto [from, to, reason] = GENERATE(table<std::string, std::string, std::string>({
        {"8,8", "8,0", "line 12: widths: '0' is not from 1 to 255"},
        {"8,8", "8\nev 1 port 1", "line 13: an EV must follow its 'profile ev'"},
        {"615", "616", "line 13: '18446744073709551616' is not a profile's id"},
        {"count 2", "count 1", "line 13: the profile is given more EVs than its count"},
        {"count 2", "count 2 fields 8/0", "line 13: fields: '8/0' is not WIDTH/INITIAL/MASK"},
        {"c001", "fcbb::", "line 14: 'fcbb::' is not an EV"},
        {"port 16", "port 17", "line 15: port: '17' is not from 1 to 16"},
    }));
    CHECK_THROWS_WITH(parse(replaced(with, from, to)), Contains(reason));
}
