// SPDX-License-Identifier: GPL-2.0
// The commands that take an inventory.
#include "commands.hpp"

#include "config_files.hpp"
#include "fleet/configs.hpp"
#include "fleet/verdict.hpp"
#include "netlink/limits.hpp"
#include "new_file.hpp"
#include "repetition.hpp"
#include "reports.hpp"
#include "text/syntax.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <atomic>
#include <future>

namespace mrcctl {
namespace {

using namespace mrc::text;
using fleet::Inventory;
using fleet::Report;

constexpr std::size_t most_logins_at_once = 64;
constexpr int report_patience_s = 300;

Inventory read_inventory(const std::string& path, const Invocation& call)
{
    const ConfigFile file{path == "-" ? "standard input" : path};
    Inventory fleet;
    file.blame([&] {
        fleet = fleet::parse_inventory(*open_input(path));
        for (const std::string& doubt : fleet::check_configs(fleet))
            call.warn(file.name + ": " + doubt);
    });
    return fleet;
}

/// This machine's name as the inventory has it: whole, or without its domain.
std::string own_name(const Inventory& fleet)
{
    utsname machine{};
    uname(&machine);
    const std::string name = machine.nodename;
    const bool is_listed = std::ranges::count(fleet.hosts, name, &fleet::Host::name) != 0;
    return is_listed ? name : name.substr(0, name.find('.'));
}

std::vector<Keyword> survey_keywords(fleet::SurveyOptions& options)
{
    return {keyword("peers", options.peers,
                    [](const std::string& word) {
                        return mrc::within("it", parse_number(word), 1, UINT16_MAX);
                    }),
            keyword("wait", options.wait, parse_duration)};
}

std::string write(Arguments& arguments, Invocation& call)
{
    const std::string path = arguments.next("the inventory");
    const std::string folder = arguments.next("the folder to write into");
    arguments.expect_end();
    const Inventory fleet = read_inventory(path, call);
    const std::size_t switches = fleet::write_configs(fleet, folder);
    return call.json ? "" : fmt::format("hosts {}, switches {}\n", fleet.hosts.size(), switches);
}

std::string config(Arguments& arguments, Invocation& call)
{
    const std::string path = arguments.next("the inventory");
    std::optional<std::string> host;
    std::optional<std::string> target;
    arguments.read_keywords({keyword("host", host), keyword("to", target)});
    const Inventory fleet = read_inventory(path, call);
    const mrc::Config own{fleet::config_of(fleet, fleet.index_of(host.value_or(own_name(fleet))))};
    if (!target)
        return call.json ? to_json(own) : mrc::format_config(own);
    NewFile(*target, mrc::format_config(own)).commit();
    return "";
}

std::string report(Arguments& arguments, Invocation& call)
{
    const std::string path = arguments.next("the inventory");
    std::optional<std::string> host;
    fleet::SurveyOptions options;
    std::vector<Keyword> keywords = survey_keywords(options);
    keywords.push_back(keyword("host", host));
    arguments.read_keywords(keywords);
    const Inventory fleet = read_inventory(path, call);
    return to_json(fleet::survey(fleet, fleet.index_of(host.value_or(own_name(fleet))), options));
}

std::string output_of(const std::string& command)
{
    // NOLINTNEXTLINE(bugprone-command-processor): every word from outside is quoted
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "re"), pclose);
    if (!pipe)
        return "cannot start ssh";
    std::string output;
    for (int next = 0; (next = getc_unlocked(pipe.get())) != EOF;)
        output += static_cast<char>(next);
    return output;
}

/// This node needs no login to itself.
std::string report_command(const fleet::Host& host, bool is_own, const std::string& path,
                           const fleet::SurveyOptions& options, bool with_sudo)
{
    const std::string ssh =
        fmt::format("ssh -o BatchMode=yes -o ConnectTimeout=10 -- {} ", shell_word(host.ssh));
    const std::string program =
        is_own ? shell_word(std::filesystem::read_symlink("/proc/self/exe")) : "mrcctl";
    return fmt::format("timeout --foreground {} {}{}{} fleet report - host {} peers {} wait {}us "
                       "2>&1 <{}",
                       report_patience_s, is_own ? "" : ssh, with_sudo ? "sudo -n " : "", program,
                       host.name, options.peers, options.wait.count(), shell_word(path));
}

std::vector<Report> gather(const Inventory& fleet,
                           const std::function<std::string(const fleet::Host&)>& fetch)
{
    std::vector<Report> reports(fleet.hosts.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t index = next++; index < reports.size(); index = next++) {
            try {
                reports[index] = fleet::parse_report(fetch(fleet.hosts[index]));
            } catch (const mrc::Error& error) {
                reports[index].failure = error.what();
            }
        }
    };
    std::vector<std::future<void>> workers(std::min(reports.size(), most_logins_at_once));
    for (auto& worker : workers)
        worker = std::async(std::launch::async, work);
    for (auto& worker : workers)
        worker.get();
    return reports;
}

std::string check(Arguments& arguments, Invocation& call)
{
    const std::string path = arguments.next("the inventory");
    std::optional<std::string> folder;
    fleet::SurveyOptions options;
    std::vector<Keyword> keywords = survey_keywords(options);
    keywords.push_back(keyword("from", folder));
    arguments.read_keywords(keywords);
    const Inventory fleet = read_inventory(path, call);
    if (!folder && !std::filesystem::is_regular_file(path))
        throw mrc::InvalidInput("the inventory is sent to every node, and so must be a file");
    if (folder && !std::filesystem::is_directory(*folder))
        throw mrc::InvalidInput(fmt::format("there is no folder '{}'", *folder));

    const std::string own = own_name(fleet);
    const auto fetch = [&](const fleet::Host& host) -> std::string {
        if (!folder)
            return output_of(report_command(host, host.name == own, path, options,
                                            call.flags.contains("--sudo")));
        const std::string file = *folder + "/" + host.name + ".json";
        if (!std::filesystem::exists(file))
            throw mrc::InvalidInput("there is no " + file);
        return {std::istreambuf_iterator(*open_input(file)), {}};
    };
    const fleet::Verdict verdict = fleet::judge(fleet, gather(fleet, fetch));
    call.status = verdict.faults.empty() ? success : degraded;
    return call.json ? to_json(fleet, verdict) : to_text(fleet, verdict);
}

constexpr std::string_view write_details =
    R"(FILE is the inventory. It writes FOLDER/hosts/NAME.conf for 'config apply', and for
SRv6 FOLDER/switches/NAME.ip for 'ip -batch'. It leaves other files alone.
)";

constexpr std::string_view config_details = R"(Keywords:
  host NAME  which (default: this machine's name)
  to FILE    write it there; a mistake in the inventory leaves that file as it was
)";

constexpr std::string_view check_details = R"(Keywords and options:
  peers N      the most for each node to probe (default 64)
  wait TIME    for each answer (default 200ms)
  from FOLDER  read NAME.json of 'fleet report' there, in place of using ssh
  --sudo       run mrcctl through sudo on each node, since probes need root

It names the node, cable or switch behind the probes that were lost, and each node
whose version, MTU, UDP port or classes differ from the rest. The exit status is 3
if there is a fault.
)";

constexpr std::string_view report_details = R"(Keywords:
  host NAME  which this node is (default: this machine's name)
  peers N    the most to probe (default 64)
  wait TIME  for each answer (default 200ms)
)";

} // namespace

Object fleet_object()
{
    return {"fleet",
            {{.name = "write",
              .run = write,
              .synopsis = "FILE FOLDER",
              .summary = "Write every node's and switch's configuration from an inventory",
              .details = write_details,
              .example = "fleet.inventory out"},
             {.name = "config",
              .run = config,
              .synopsis = "FILE [host NAME] [to FILE]",
              .summary = "Print one node's configuration",
              .details = config_details,
              .example = "fleet.inventory to /etc/mrc/mrc0.conf"},
             {.name = "check",
              .run = check,
              .synopsis = "FILE [KEYWORD VALUE]... [--sudo]",
              .summary = "Probe from every node to the others, and name the faults",
              .details = check_details,
              .example = "fleet.inventory --sudo",
              .flags = {"--sudo"}},
             {.name = "report",
              .run = report,
              .synopsis = "FILE [KEYWORD VALUE]...",
              .summary = "Do this node's part of 'fleet check', and print it as JSON",
              .details = report_details,
              .example = "fleet.inventory >reports/$(hostname -s).json"}}};
}

} // namespace mrcctl
