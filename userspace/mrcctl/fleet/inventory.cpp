// SPDX-License-Identifier: GPL-2.0
#include "inventory.hpp"

#include "config/lines.hpp"
#include "interfaces/interfaces.hpp"
#include "netlink/contains.hpp"
#include "netlink/limits.hpp"
#include "text/choose.hpp"
#include "text/settings.hpp"
#include "text/syntax.hpp"
#include "text/units.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mrcctl::fleet {
namespace {

using mrc::InvalidInput;
using mrc::Prefix;
using mrc::config::blame_line;
using mrc::config::Line;
using namespace mrc::text;

constexpr std::string_view magic = "mrc-fleet";

/// It becomes the name of a file, and a word for a remote shell.
std::string parse_host_name(const std::string& name)
{
    const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) || c == '-' || c == '_' || c == '.';
    };
    if (!std::ranges::all_of(name, is_plain) || name[0] == '-' || name[0] == '.' ||
        name.size() > 200)
        throw InvalidInput(fmt::format(
            "'{}' is not a host's name: use up to 200 letters, digits, and _ . or -", name));
    return name;
}

/// A list runs on to the line's end, so it would take in a keyword that does not belong there.
std::string parse_port_name(const std::string& name)
{
    if (std::ranges::all_of(name, [](unsigned char c) { return std::isdigit(c); }) ||
        name.find_first_of("[]{}@*") != std::string::npos)
        throw InvalidInput(fmt::format("'{}' is not a port: name each one, and give a statement "
                                       "such as 'mtu' a line of its own",
                                       name));
    return name;
}

template <typename T>
Keyword list_keyword(std::string_view name, std::vector<T>& list, auto parse)
{
    return {std::string(name), [&list, parse](const std::string& words) {
                for (const std::string& word : split_list(words))
                    list.push_back(parse(word));
            }};
}

/// Joins the words of each list, which may have spaces in place of its commas or beside them.
std::vector<std::string> with_lists_joined(std::span<const std::string> words,
                                           const std::vector<Keyword>& keywords)
{
    std::vector<std::string> joined;
    bool in_list = false;
    for (const std::string& word : words) {
        const auto is_word = [&](const auto& name) { return same_word(word, name); };
        if (in_list && std::ranges::none_of(keywords, is_word, &Keyword::name)) {
            joined.back() += "," + word;
            continue;
        }
        joined.push_back(word);
        in_list = is_word("ports") || is_word("address") || is_word("pods") || is_word("roce");
        if (in_list)
            joined.emplace_back();
    }
    return joined;
}

/// Refuses any two that overlap. An address is a prefix of full length.
class AddressBook {
public:
    void claim(const Prefix& prefix, std::size_t line)
    {
        const Key key{prefix.address.is_ipv4(), prefix.address};
        const auto next = claims_.lower_bound(key);
        if (next != claims_.end() && prefix.contains(next->second.value.address))
            refuse(prefix, next->second);
        if (next != claims_.begin() && std::prev(next)->second.value.contains(prefix.address))
            refuse(prefix, std::prev(next)->second);
        claims_.emplace(key, mrc::Stated<Prefix>{prefix, line});
    }

private:
    using Key = std::pair<bool, mrc::Address>;

    static std::string words_for(const Prefix& prefix)
    {
        return prefix == Prefix::only(prefix.address) ? to_string(prefix.address)
                                                      : to_string(prefix);
    }

    [[noreturn]] static void refuse(const Prefix& prefix, const mrc::Stated<Prefix>& first)
    {
        throw InvalidInput(
            prefix == first.value
                ? fmt::format("{} is given twice, first on line {}", words_for(prefix), first.line)
                : fmt::format("{} overlaps {} of line {}", words_for(prefix),
                              words_for(first.value), first.line));
    }

    std::map<Key, mrc::Stated<Prefix>> claims_;
};

class Reader {
public:
    Reader()
    {
        for (const mrc::Setting& setting : mrc::all_settings())
            statements_.push_back({setting.name, &Reader::read_setting});
    }

    void read(const Line& line)
    {
        line_ = &line;
        const Statement& statement = choose(statements_, "statement", line.words[0]);
        if (!statement.repeats)
            note(fmt::format("'{}'", statement.name), line.number);
        Arguments arguments(std::span(line.words).subspan(1));
        (this->*statement.read)(arguments);
    }

    Inventory finish()
    {
        if (fabric_line_ == 0)
            throw InvalidInput("missing 'fabric cables', 'switched', 'ecmp' or 'srv6'");
        if (fleet_.hosts.empty())
            throw InvalidInput("it names no host");
        for (Host& host : fleet_.hosts)
            blame_line(host.line, [&] { fill_in(host); });
        if (fleet_.kind == Kind::srv6)
            plan_fabric();
        for (Host& host : fleet_.hosts)
            blame_line(host.line, [&] { claim_addresses(host); });
        for (const auto& denial : denied_hosts_)
            blame_line(fleet_.denials[denial.first].line, [&] {
                fleet_.denials[denial.first].value.host = fleet_.index_of(denial.second);
            });
        return std::move(fleet_);
    }

private:
    struct Statement {
        std::string_view name;
        void (Reader::*read)(Arguments&);
        bool repeats = false; ///< or sees to that itself
    };

    void note(const std::string& what, std::size_t line)
    {
        if (const auto [first, is_new] = lines_.emplace(what, line); !is_new)
            throw InvalidInput(
                fmt::format("{} is given twice, first on line {}", what, first->second));
    }

    /// Reads the line from that word on.
    void read_keywords(std::size_t from, const std::vector<Keyword>& keywords)
    {
        const auto words = with_lists_joined(std::span(line_->words).subspan(from), keywords);
        Arguments(words).read_keywords(keywords);
    }

    static std::vector<Keyword> common_keywords(Host& host)
    {
        return {list_keyword("ports", host.ports, parse_port_name), keyword("dev", host.dev),
                keyword("via", host.via, mrc::Address::parse)};
    }

    void read_default(Arguments&)
    {
        std::vector<Keyword> keywords = common_keywords(defaults_);
        for (Keyword& each : keywords)
            each.accept = [this, name = each.name, read = each.accept](const std::string& value) {
                note(fmt::format("'{}'", name), line_->number);
                read(value);
            };
        read_keywords(0, keywords);
    }

    void read_mtu(Arguments& arguments)
    {
        fleet_.mtu = mrc::within("mtu", parse_number(arguments.next_value("mtu")),
                                 mrc::least_port_mtu, UINT16_MAX);
        arguments.expect_end();
    }

    void read_setting(Arguments& arguments)
    {
        const mrc::Setting& setting = choose(mrc::all_settings(), "setting", line_->words[0]);
        fleet_.settings.*setting.member =
            parse_setting(setting, arguments.next_value(setting.name));
        arguments.expect_end();
        check_settings(fleet_.settings);
    }

    void read_fabric(Arguments& arguments)
    {
        struct Named {
            std::string_view name;
            Kind kind;
        };
        const std::array<Named, 4> kinds{{{"cables", Kind::cables},
                                          {"switched", Kind::switched},
                                          {"ecmp", Kind::ecmp},
                                          {"srv6", Kind::srv6}}};
        fleet_.kind = choose(kinds, "fabric", arguments.next("the kind of fabric")).kind;
        fabric_line_ = line_->number;
        if (fleet_.kind != Kind::srv6) {
            arguments.expect_end();
            return;
        }
        wish_.radix = 0;
        arguments.read_keywords({keyword("radix", wish_.radix, parse_number),
                                 keyword("spines", wish_.spines, parse_number)});
        if (wish_.radix == 0 || !wish_.spines)
            throw InvalidInput("an SRv6 fabric needs 'radix N' and 'spines N'");
        fleet_.plan.emplace(wish_);
    }

    void read_host(Arguments& arguments)
    {
        Host host{parse_host_name(arguments.next("the host's name")), line_->number};
        note("the host " + host.name, host.line);
        std::vector<Keyword> keywords = common_keywords(host);
        keywords.insert(keywords.end(),
                        {list_keyword("address", host.addresses, parse_node_address),
                         list_keyword("pods", host.pods, Prefix::parse), keyword("ssh", host.ssh),
                         keyword("leaf", host.leaf, parse_number),
                         keyword("port", host.port, parse_number)});
        read_keywords(2, keywords);
        fleet_.hosts.push_back(std::move(host));
    }

    void read_denial(Arguments& arguments)
    {
        mrc::PathSelector paths;
        std::optional<std::string> host;
        std::vector<Keyword> keywords = selector_keywords(paths);
        keywords.push_back(keyword("host", host));
        arguments.read_keywords(keywords);
        if (paths == mrc::PathSelector{} || (host && paths.peer))
            throw InvalidInput(
                "give plane, uplink, slot or peer; 'host' goes with the first three");
        if (host)
            denied_hosts_.emplace(fleet_.denials.size(), *host);
        fleet_.denials.push_back({{paths}, line_->number});
    }

    void read_roce(Arguments&)
    {
        std::vector<Prefix> prefixes;
        read_keywords(0, {list_keyword("roce", prefixes, Prefix::parse)});
        if (prefixes.empty())
            throw InvalidInput("'roce' needs a prefix");
        for (const Prefix& prefix : prefixes) {
            book_.claim(prefix.network(), line_->number);
            fleet_.roce.push_back({prefix, line_->number});
        }
    }

    void fill_in(Host& host)
    {
        host.ssh = host.ssh.empty() ? host.name : host.ssh;
        host.dev = host.dev.empty() ? defaults_.dev : host.dev;
        host.ports = host.ports.empty() ? defaults_.ports : host.ports;
        host.via = host.via ? host.via : defaults_.via;
        if (host.ports.empty())
            throw InvalidInput(host.name + " has no ports: give it 'ports', or give all a default");
        mrc::within("the number of ports", static_cast<std::uint32_t>(host.ports.size()), 1,
                    mrc::max_planes);
        if (fleet_.kind != Kind::srv6) {
            if (host.leaf != 0 || host.port != 0)
                throw InvalidInput("'leaf' and 'port' are only for an SRv6 fabric");
            return;
        }
        if (host.leaf == 0 || host.port == 0)
            throw InvalidInput(host.name + " needs 'leaf N port N', which count from 1");
        mrc::within("leaf", host.leaf, 1, wish_.radix);
        mrc::within("port", host.port, 1, wish_.radix / 2);
        note(fmt::format("leaf {} port {}", host.leaf, host.port), host.line);
    }

    void plan_fabric()
    {
        wish_.planes = 1;
        wish_.hosts = 1;
        for (const Host& host : fleet_.hosts) {
            wish_.planes = std::max(wish_.planes, static_cast<std::uint32_t>(host.ports.size()));
            wish_.hosts = std::max(*wish_.hosts, host.leaf * wish_.radix / 2);
        }
        const mrc::FabricPlan& plan = fleet_.plan.emplace(wish_);
        const mrc::DeviceConfig any_host = plan.host(1, 1, "");
        for (const auto& route : any_host.routes)
            leaf_ranges_.push_back(route.value.prefix);
        for (Host& host : fleet_.hosts) {
            const auto planned = plan.addresses(host.leaf, host.port);
            host.addresses.insert(host.addresses.begin(), planned.begin(), planned.end());
        }
    }

    void claim_addresses(const Host& host)
    {
        if (host.addresses.empty())
            throw InvalidInput(host.name + " has no address");
        if (host.addresses[0].address.is_ipv4() != fleet_.hosts[0].addresses[0].address.is_ipv4())
            throw InvalidInput(fmt::format("its first address is of another family than that of {}",
                                           fleet_.hosts[0].name));
        for (const Prefix& own : host.addresses)
            book_.claim(Prefix::only(own.address), host.line);
        for (const Prefix& pods : host.pods) {
            const auto covers = [&](const Prefix& own) {
                return own.contains(pods.address) && own.length < pods.length;
            };
            if (pods != pods.network() || std::ranges::none_of(host.addresses, covers))
                throw InvalidInput(fmt::format("the pods' {} is not a network within the prefix of "
                                               "one of the host's addresses",
                                               to_string(pods)));
            if (mrc::contains(leaf_ranges_, pods))
                throw InvalidInput(to_string(pods) + " is what the plan gives the hosts of a leaf");
            book_.claim(pods, host.line);
        }
    }

    std::vector<Statement> statements_{
        {"fabric", &Reader::read_fabric},     {"host", &Reader::read_host, true},
        {"deny", &Reader::read_denial, true}, {"ports", &Reader::read_default, true},
        {"dev", &Reader::read_default, true}, {"via", &Reader::read_default, true},
        {"mtu", &Reader::read_mtu},           {"roce", &Reader::read_roce, true},
    };
    Inventory fleet_;
    Host defaults_{.name = "", .dev = "mrc0"};
    mrc::FabricWish wish_;
    AddressBook book_;
    std::vector<Prefix> leaf_ranges_;
    std::map<std::string, std::size_t> lines_;        ///< on which each thing was first given
    std::map<std::size_t, std::string> denied_hosts_; ///< by the index of the denial
    std::size_t fabric_line_ = 0;
    const Line* line_ = nullptr;
};

} // namespace

std::size_t Inventory::index_of(const std::string& name) const
{
    const auto found = std::ranges::find(hosts, name, &Host::name);
    if (found == hosts.end())
        throw InvalidInput(fmt::format("the inventory has no host '{}'", name));
    return static_cast<std::size_t>(found - hosts.begin());
}

Inventory parse_inventory(std::istream& file)
{
    const std::vector<Line> lines = mrc::config::read_lines(file);
    if (lines.empty())
        throw InvalidInput("the file is empty");
    Reader reader;
    for (const Line& line : lines)
        blame_line(line.number, [&] {
            if (&line != lines.data() && !same_word(line.words[0], magic))
                reader.read(line);
            else if (line.words.size() != 2 || !same_word(line.words[0], magic) ||
                     line.words[1] != "1")
                throw InvalidInput(fmt::format("an inventory begins with '{} 1'", magic));
        });
    return reader.finish();
}

} // namespace mrcctl::fleet
