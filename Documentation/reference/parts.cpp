// SPDX-License-Identifier: GPL-2.0
#include "parts.hpp"

#include "help.hpp"
#include "text/counters.hpp"
#include "text/settings.hpp"

#include <fmt/core.h>

#include <regex>

namespace reference {
namespace {

using mrc::text::CounterOwner;

/// Help indents a keyword by two spaces, and the further lines of its meaning by more.
std::string keyword_table(const Markup& markup, const std::string& lines)
{
    static const std::regex continuation("\n {3,}");
    static const std::regex entry("  (.+?)  +(.+)\n");
    const std::string joined = std::regex_replace(lines, continuation, " ");
    std::vector<Row> rows;
    for (std::sregex_iterator match(joined.begin(), joined.end(), entry), end; match != end;
         ++match)
        rows.push_back({match->str(1), match->str(2)});
    return markup.table({"Keyword", "Meaning"}, rows);
}

/// A command's help is made of paragraphs, and of indented lists of keywords.
std::string details(const Markup& markup, std::string help)
{
    static const std::regex bare_heading("^(Keywords|Options|Keywords and options):\n");
    static const std::regex block("((?: .*\n)+)|(\\S.*(?:\n\\S.*)*)");
    help = std::regex_replace(help, bare_heading, "");
    std::string text;
    for (std::sregex_iterator match(help.begin(), help.end(), block), end; match != end; ++match)
        text += (*match)[1].matched ? keyword_table(markup, match->str())
                                    : markup.paragraph(match->str());
    return text;
}

std::string commands(const Markup& markup)
{
    std::string text;
    for (const mrcctl::Object& object : mrcctl::objects()) {
        for (const mrcctl::Command& command : object.commands) {
            text +=
                markup.command(fmt::format("{} {}", full_name(object, command), command.synopsis),
                               std::string(command.summary));
            if (command.details != mrcctl::settings_help())
                text += details(markup, std::string(command.details));
        }
    }
    return text;
}

std::string settings(const Markup& markup)
{
    std::vector<Row> rows;
    for (const mrc::Setting& setting : mrc::all_settings())
        rows.push_back({mrc::text::setting_synopsis(setting), std::string(setting.meaning),
                        mrc::text::setting_limits(setting), setting.json_key()});
    return markup.table({"Setting", "Meaning", "Values", "JSON key"}, rows);
}

std::string profile_settings(const Markup& markup)
{
    std::vector<Row> rows;
    for (const mrc::Setting& setting : mrc::profile_settings()) {
        const bool is_switch = setting.notation == mrc::Notation::on_off;
        rows.push_back({setting.profile_name() + (is_switch ? " 1" : " N"),
                        std::string(setting.name) + (is_switch ? " off" : "")});
    }
    return markup.table({"In a CC profile", "The device's setting"}, rows);
}

std::string counters(const Markup& markup, CounterOwner owner, bool drops = false)
{
    std::vector<Row> rows;
    for (const mrc::text::CounterWords& counter : mrc::text::all_counters()) {
        const std::string name(counter.name);
        if (counter.owner == owner && mrc::counts_drops({name}) == drops)
            rows.push_back({name, std::string(counter.meaning)});
    }
    return markup.table({"Counter", drops ? "Why the packet was discarded" : "What it counts"},
                        rows);
}

} // namespace

std::map<std::string, std::string> parts(const Markup& markup)
{
    return {
        {"commands", commands(markup)},
        {"settings", settings(markup)},
        {"CC profile settings", profile_settings(markup)},
        {"device counters", counters(markup, CounterOwner::device)},
        {"drop counters", counters(markup, CounterOwner::device, true)},
        {"plane counters", counters(markup, CounterOwner::plane)},
        {"queue pair counters", counters(markup, CounterOwner::queue_pair)},
    };
}

} // namespace reference
