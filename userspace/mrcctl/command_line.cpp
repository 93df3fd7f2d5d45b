// SPDX-License-Identifier: GPL-2.0
#include "command_line.hpp"

#include "choose.hpp"
#include "commands.hpp"
#include "help.hpp"

#include <mrc/error.hpp>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace mrcctl {
namespace {

struct CommandLine {
    Format format;
    bool help = false;
    bool version = false;
    std::vector<std::string> words; ///< all but the options
};

/// Refuses unknown options. A negative number is not one, and neither is anything after "--".
std::vector<std::string> plain_words(std::vector<std::string> words)
{
    const auto mark = std::find(words.begin(), words.end(), "--");
    const auto option = std::find_if(words.begin(), mark, [](const std::string& word) {
        return word.size() > 1 && word[0] == '-' && (word[1] < '0' || word[1] > '9');
    });
    if (option != mark)
        throw mrc::InvalidInput(fmt::format("unknown option '{}': see 'mrcctl --help'", *option));
    if (mark != words.end())
        words.erase(mark);
    return words;
}

/// Options may stand anywhere. The other words are keywords in iproute2's manner, not CLI11's.
CommandLine parse_options(const std::vector<std::string>& words)
{
    CommandLine line;
    CLI::App app;
    app.set_help_flag();
    app.add_flag("-j,--json", line.format.json);
    app.add_flag("-s,--stats", line.format.counters);
    app.add_flag("-h,--help", line.help);
    app.add_flag("-V,--version", line.version);
    app.allow_extras(); // as a positional list, CLI11 would split words such as [a,b]
    try {
        app.parse(std::vector(words.rbegin(), words.rend()));
    } catch (const CLI::ParseError& error) {
        throw mrc::InvalidInput(error.what());
    }
    line.words = plain_words(app.remaining());
    return line;
}

std::string execute(const CommandLine& line)
{
    if (line.version)
        return "mrcctl " MRC_VERSION "\n";

    Arguments arguments(line.words);
    const auto object_name = arguments.next_if_any();
    if (!object_name || object_name == "help")
        return help(objects());
    const Object& object = choose(objects(), "object", *object_name);

    const auto verb = arguments.next_if_any();
    if (verb == "help" || (!verb && line.help))
        return help(object);
    const Command& command = choose(object.commands, "command", verb.value_or("show"));
    if (line.help || (line.words.size() == 3 && line.words.back() == "help"))
        return help(object, command);
    return command.run(arguments, line.format);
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
        out << execute(parse_options(words)) << std::flush;
        return out ? success : report(errors, "cannot write the output", failure);
    } catch (const mrc::InvalidInput& error) {
        return report(errors, error.what(), bad_usage);
    } catch (const std::exception& error) {
        return report(errors, error.what(), failure);
    }
}

} // namespace mrcctl
