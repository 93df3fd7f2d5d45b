// SPDX-License-Identifier: GPL-2.0
// The file format, in both directions.
#include "check.hpp"
#include "doubts.hpp"
#include "format.hpp"
#include "lines.hpp"
#include "text/choose.hpp"
#include "text/profiles.hpp"
#include "text/settings.hpp"
#include "text/syntax.hpp"
#include "text/units.hpp"

#include <fmt/ranges.h>
#include <netinet/ether.h>

#include <algorithm>
#include <set>

namespace mrc {
namespace {

using config::Line;
using text::Arguments;
using text::same_word;

constexpr std::string_view magic = "mrc-config";
constexpr std::uint32_t version = 1;

std::string parse_mac(const std::string& word)
{
    ether_addr address{};
    const auto& bytes = address.ether_addr_octet;
    if (word.size() != sizeof("00:00:00:00:00:00") - 1 || !ether_aton_r(word.c_str(), &address) ||
        (bytes[0] & 1) != 0 || std::ranges::count(bytes, 0) == std::ssize(bytes))
        throw InvalidInput(
            fmt::format("'{}' is not a unicast MAC address, such as 02:5e:00:00:00:01", word));
    return fmt::format("{:02x}", fmt::join(bytes, ":"));
}

/// Reads the statements between `dev` and `end`.
class DeviceReader {
public:
    explicit DeviceReader(DeviceConfig& device) : device_(device)
    {
        for (const Setting& setting : all_settings())
            statements_.push_back({setting.name, &DeviceReader::read_setting});
    }

    /// Returns the warnings.
    std::vector<std::string> read(const Line& line)
    {
        line_ = line.number;
        words_ = line.words;
        const Statement& statement = text::choose(statements_, "statement", words_.front());
        // What follows the name is what the command takes after the device.
        name_ = statement.name;
        words_.front() = device_.dev.value;
        Arguments arguments(words_);
        (this->*statement.read)(arguments);
        arguments.expect_end();
        return arguments.warnings();
    }

private:
    struct Statement {
        std::string_view name;
        void (DeviceReader::*read)(Arguments&);
    };

    std::string only_value(Arguments& arguments)
    {
        if (!given_.insert(name_).second)
            throw InvalidInput(fmt::format("'{}' is given twice", name_));
        arguments.next_if_any();
        return arguments.next_value(name_);
    }

    void read_setting(Arguments& arguments)
    {
        const Setting& setting = text::choose(all_settings(), "setting", name_);
        device_.settings.*setting.member = text::parse_setting(setting, only_value(arguments));
        text::check_settings(device_.settings);
    }

    void read_link(Arguments& arguments)
    {
        const std::string state = only_value(arguments);
        if (!same_word(state, "up") && !same_word(state, "down"))
            throw InvalidInput(fmt::format("the link is 'up' or 'down', not '{}'", state));
        device_.up = same_word(state, "up");
    }

    void read_mac(Arguments& arguments) { device_.mac = {parse_mac(only_value(arguments)), line_}; }

    void read_keeping(Arguments& arguments)
    {
        device_.keeps_other_addresses = text::parse_yes_no(only_value(arguments));
    }

    void read_plane(Arguments& arguments)
    {
        arguments.next_if_any();
        PlaneConfig plane{arguments.next("the port")};
        std::optional<std::uint32_t> index;
        arguments.read_keywords({
            text::keyword("index", index, text::parse_number),
            text::via_keyword(plane.via, plane.port),
            text::cpus_keyword(plane.cpus),
            text::keyword("drained", plane.drained, text::parse_yes_no),
        });
        if (!index)
            throw InvalidInput("missing 'index N', the plane's number");
        plane.index = *index;
        device_.planes.push_back({plane, line_});
    }

    void read_address(Arguments& arguments)
    {
        arguments.next_if_any();
        device_.addresses.push_back(
            {text::parse_node_address(arguments.next("the address")), line_});
    }

    void read_port(Arguments& arguments)
    {
        arguments.next_if_any();
        PortConfig port{arguments.next("the port")};
        arguments.read_keywords({
            text::keyword("mtu", port.mtu, text::parse_number),
            text::keyword("address", port.address, text::parse_node_address),
        });
        device_.ports.push_back({port, line_});
    }

    void read_route(Arguments& arguments)
    {
        device_.routes.push_back({text::read_route(arguments), line_});
    }

    void read_denial(Arguments& arguments)
    {
        device_.denials.push_back({text::read_denial(arguments).paths, line_});
    }

    void read_profile(Arguments& arguments)
    {
        arguments.next_if_any();
        const ProfileKey key = text::read_profile_key(arguments);
        device_.profiles.push_back(
            {{.key = key, .settings = text::read_profile_settings(arguments, key.kind)}, line_});
    }

    void read_ev(Arguments& arguments)
    {
        arguments.next_if_any();
        if (device_.profiles.empty() || device_.profiles.back().value.key.kind != ProfileKind::ev)
            throw InvalidInput("an EV must follow its 'profile ev'");
        device_.profiles.back().value.evs.push_back(text::read_ev(arguments));
    }

    DeviceConfig& device_;
    std::vector<Statement> statements_{
        {"plane", &DeviceReader::read_plane},
        {"address", &DeviceReader::read_address},
        {"route", &DeviceReader::read_route},
        {"deny", &DeviceReader::read_denial},
        {"link", &DeviceReader::read_link},
        {"profile", &DeviceReader::read_profile},
        {"ev", &DeviceReader::read_ev},
        {"mac", &DeviceReader::read_mac},
        {"keep-other-addresses", &DeviceReader::read_keeping},
        {"port", &DeviceReader::read_port},
    };
    std::set<std::string> given_;
    std::vector<std::string> words_;
    std::string name_;
    std::size_t line_ = 0;
};

void read_version(const Line& line)
{
    Arguments arguments(line.words);
    if (!same_word(arguments.next(""), magic))
        throw InvalidInput(fmt::format("a configuration begins with '{} {}'", magic, version));
    const std::uint32_t found = text::parse_number(arguments.next("the format's version"));
    if (found != version)
        throw InvalidInput(
            fmt::format("the file has format {}, and this mrcctl reads only {}", found, version));
    arguments.expect_end();
}

class FileReader {
public:
    explicit FileReader(std::vector<std::string>& warnings) : warnings_(warnings) {}

    void read(const Line& line)
    {
        Arguments arguments(line.words);
        const std::string first = arguments.next("a statement");
        if (!begun_ || (!device_ && same_word(first, magic))) {
            read_version(line);
            begun_ = true;
        } else if (!device_) {
            if (!same_word(first, "dev"))
                throw InvalidInput(fmt::format("expected 'dev NAME', not '{}'", first));
            config_.push_back({{arguments.next("the device's name"), line.number}});
            arguments.expect_end();
            device_.emplace(config_.back());
        } else if (same_word(first, "end")) {
            arguments.expect_end();
            device_.reset();
        } else if (same_word(first, "dev")) {
            throw InvalidInput("missing 'end' before the next device");
        } else {
            for (const std::string& doubt : device_->read(line))
                warnings_.push_back(config::at_line(line.number, doubt));
        }
    }

    Config finish()
    {
        if (!begun_)
            throw InvalidInput("the file is empty");
        // Applying half a file would remove what the other half names.
        if (device_)
            throw InvalidInput(config::at_line(config_.back().dev.line,
                                               "this device has no 'end': is the file cut short?"));
        return std::move(config_);
    }

private:
    std::vector<std::string>& warnings_;
    Config config_;
    std::optional<DeviceReader> device_;
    bool begun_ = false;
};

std::string format_device(const DeviceConfig& device, const std::string& routes)
{
    std::string out = fmt::format("\ndev {}\n", device.dev.value);
    const auto add = [&](std::string_view name, const std::string& rest) {
        out += fmt::format("    {} {}\n", name, rest);
    };
    for (const Setting& setting : all_settings())
        if (const auto value = device.settings.*setting.member)
            add(setting.name, text::format_setting(setting, *value));
    if (device.mac)
        add("mac", device.mac->value);
    for (const auto& [port, line] : device.ports)
        add("port", port.name + (port.mtu ? fmt::format(" mtu {}", *port.mtu) : "") +
                        (port.address ? " address " + to_string(*port.address) : ""));
    for (const auto& [plane, line] : device.planes)
        add("plane", text::plane_words(plane.port, {plane.index, plane.via, plane.cpus}) +
                         (plane.drained ? " drained yes" : ""));
    for (const auto& address : device.addresses)
        add("address", to_string(address.value));
    if (device.keeps_other_addresses)
        add("keep-other-addresses", "yes");
    out += routes;
    for (const auto& denial : device.denials)
        add("deny", to_string(denial.value));
    for (const auto& profile : device.profiles) {
        add("profile", text::profile_words(profile.value));
        for (const Ev& ev : profile.value.evs)
            add("    ev", text::ev_words(ev));
    }
    add("link", device.up ? "up" : "down");
    return out + "end\n";
}

} // namespace

Config parse_config(std::istream& file)
{
    std::vector<std::string> ignored;
    return parse_config(file, ignored);
}

Config parse_config(std::istream& file, std::vector<std::string>& warnings)
{
    FileReader reader(warnings);
    for (const Line& line : config::read_lines(file))
        config::blame_line(line.number, [&] { reader.read(line); });
    Config config = reader.finish();
    config::check_alone(config);
    for (const DeviceConfig& device : config)
        config::add_doubts(device, warnings);
    return config;
}

std::string config::route_lines(const std::vector<Stated<Route>>& routes)
{
    std::string lines;
    for (const auto& route : routes)
        lines += "    route " + text::route_words(route.value) + '\n';
    return lines;
}

std::string config::format_with_routes(const DeviceConfig& device, const std::string& lines)
{
    return format_config({}) + format_device(device, lines);
}

std::string format_config(const Config& config)
{
    std::string out = fmt::format("{} {}\n", magic, version);
    for (const DeviceConfig& device : config)
        out += format_device(device, config::route_lines(device.routes));
    return out;
}

} // namespace mrc
