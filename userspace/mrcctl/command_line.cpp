// SPDX-License-Identifier: GPL-2.0
#include "command_line.hpp"

#include "commands.hpp"
#include "help.hpp"
#include "text/choose.hpp"

#include <mrc/error.hpp>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace mrcctl {
namespace {

using mrc::text::choose;

struct CommandLine {
    bool json = false;
    bool counters = false;
    bool help = false;
    bool version = false;
    std::set<std::string> flags;    ///< the options that only some commands have
    std::vector<std::string> words; ///< all but the options
};

/// A negative number is not an option, and neither is anything after "--".
void sort_words(const std::vector<std::string>& words, CommandLine& line)
{
    bool plain = false;
    for (const std::string& word : words) {
        if (!plain && word == "--")
            plain = true;
        else if (!plain && word.size() > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9'))
            line.flags.insert(word);
        else
            line.words.push_back(word);
    }
}

/// Options may stand anywhere. The other words are keywords in iproute2's manner, not CLI11's.
CommandLine parse_options(const std::vector<std::string>& words)
{
    CommandLine line;
    CLI::App app;
    app.set_help_flag();
    app.add_flag("-j,--json", line.json);
    app.add_flag("-s,--stats", line.counters);
    app.add_flag("-h,--help", line.help);
    app.add_flag("-V,--version", line.version);
    app.allow_extras(); // as a positional list, CLI11 would split words such as [a,b]
    try {
        app.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
        throw mrc::InvalidInput(error.what());
    }
    sort_words(app.remaining(), line);
    return line;
}

/// An object alone means its `show`. Null if help with the whole object is what is left.
const Command* read_command(const Object& object, Arguments& arguments, bool help_wanted)
{
    if (object.commands.front().name.empty())
        return &object.commands.front();
    const auto verb = arguments.next_if_any();
    const bool can_show =
        std::any_of(object.commands.begin(), object.commands.end(),
                    [](const Command& command) { return command.name == "show"; });
    if (verb == "help" || (!verb && (help_wanted || !can_show)))
        return nullptr;
    return &choose(object.commands, "command", verb.value_or("show"));
}

std::string execute(const CommandLine& line, Invocation& call)
{
    if (line.version)
        return "mrcctl " MRC_VERSION "\n";

    Arguments arguments(line.words);
    const auto object_name = arguments.next_if_any();
    if (object_name == "help" || (!object_name && line.help))
        return help(objects());
    const Object& object = choose(objects(), "object", object_name.value_or("status"));
    const Command* command = read_command(object, arguments, line.help);
    if (!command)
        return help(object);
    if (line.help || Arguments(arguments).next_if_any() == "help")
        return help(object, *command);

    for (const std::string& flag : line.flags)
        if (std::count(command->flags.begin(), command->flags.end(), flag) == 0)
            throw mrc::InvalidInput(fmt::format("unknown option '{}': see 'mrcctl {} --help'", flag,
                                                full_name(object, *command)));
    std::string text = command->run(arguments, call);
    std::ranges::for_each(arguments.warnings(), call.warn);
    return text;
}

Status report(std::ostream& errors, std::string reason, Status status)
{
    // A reason may quote the user's words, and has to stay one line.
    std::replace_if(
        reason.begin(), reason.end(), [](unsigned char c) { return std::iscntrl(c); }, '?');
    errors << "mrcctl: " << reason << '\n';
    return status;
}

} // namespace

Status run(const std::vector<std::string>& words, std::ostream& out, std::ostream& errors)
{
    try {
        const CommandLine line = parse_options(words);
        Invocation call{out, line.json, line.counters, line.flags};
        call.warn = [&](const std::string& doubt) { report(errors, "warning: " + doubt, success); };
        const std::string text = execute(line, call);
        out << text << std::flush;
        return out ? call.status : report(errors, "cannot write the output", failure);
    } catch (const mrc::InvalidInput& error) {
        return report(errors, error.what(), bad_usage);
    } catch (const std::exception& error) {
        return report(errors, error.what(), failure);
    }
}

} // namespace mrcctl
