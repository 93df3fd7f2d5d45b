// SPDX-License-Identifier: GPL-2.0
// mrc-stream: the command line and the JSON report.
#include "stream.hpp"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <fstream>
#include <iostream>

namespace {

using mrc::stream::Result;
using mrc::stream::Seconds;
using mrc::stream::Settings;
using Json = nlohmann::ordered_json;

constexpr const char* epilogue = R"(The report, on standard output:
  size, depth, qps     as given
  start_unix_s         wall time of the first write, comparable with `date +%s.%N`
  seconds, bytes       the duration, and the payload that completed within it
  goodput_mbps         those bytes over that time, in Mb/s
  writes               successful completions, with those that came after the duration
  longest_pause_ms     between two successful completions; it began at longest_pause_unix_s
  failed_completions   flushed ones included
  refused_verbs        1 if a call failed in mid-stream, as when the device is removed
  wrong_writes         writes that completed with a wrong byte in the target
  intervals[]          start_s (from the first write), start_unix_s, bytes, goodput_mbps

Between two machines, run it on both with the same options. Each names the other side by the full
path of an empty folder that they share. Every write is then read back, and the target ends when the
folder is removed.

SIGUSR2 ends it early, once the writes in flight are checked. The rates are then too low.

Exit status: 0 if all went well, 1 after a failed completion, a wrong byte or a stall, 2 if the
stream could not start.

Example:
  mrc-stream mrc1 mrc2 --size 65536 --seconds 3 | jq .goodput_mbps)";

double megabits_per_second(uint64_t bytes, Seconds time)
{
    return static_cast<double>(bytes) * 8 / 1e6 / time.count();
}

Json report(const Settings& settings, const Result& result)
{
    Json intervals = Json::array();
    uint64_t total = 0;
    for (const uint64_t bytes : result.interval_bytes) {
        const Seconds start = settings.interval * intervals.size();
        const Seconds length = std::min(settings.interval, settings.duration - start);
        intervals.push_back({{"start_s", start.count()},
                             {"start_unix_s", (result.start_unix + start).count()},
                             {"bytes", bytes},
                             {"goodput_mbps", megabits_per_second(bytes, length)}});
        total += bytes;
    }
    return {{"size", settings.size},
            {"depth", settings.depth},
            {"qps", settings.qps},
            {"start_unix_s", result.start_unix.count()},
            {"seconds", settings.duration.count()},
            {"bytes", total},
            {"goodput_mbps", megabits_per_second(total, settings.duration)},
            {"writes", result.writes},
            {"longest_pause_ms", result.longest_pause.count() * 1e3},
            {"longest_pause_unix_s", (result.start_unix + result.longest_pause_start).count()},
            {"failed_completions", result.failed_completions},
            {"refused_verbs", result.refused_verbs},
            {"wrong_writes", result.wrong_writes},
            {"intervals", intervals}};
}

void add_seconds(CLI::App& app, const std::string& names, Seconds& value, const std::string& help)
{
    app.add_option_function<double>(
           names, [&value](double seconds) { value = Seconds(seconds); }, help)
        ->check(CLI::Range(0.001, 3600.0))
        ->default_str(CLI::detail::to_string(value.count()));
}

void add_options(CLI::App& app, Settings& settings)
{
    app.add_option("from", settings.from,
                   "The writer: DEVICE or DEVICE:GID_INDEX. The default is the first GID that "
                   "is not link-local, else GID 0")
        ->required();
    app.add_option("to", settings.to, "The target, likewise")->required();
    app.option_defaults()->always_capture_default();
    app.add_option("-s,--size", settings.size, "Bytes in a write")->check(CLI::Range(1, 1 << 30));
    app.add_option("-d,--depth", settings.depth, "Writes in flight on each QP")
        ->check(CLI::Range(1, 16384));
    app.add_option("-q,--qps", settings.qps, "Queue pairs")->check(CLI::Range(1, 16384));
    add_seconds(app, "-t,--seconds", settings.duration, "How long to keep posting");
    add_seconds(app, "-i,--interval", settings.interval, "Seconds in each reported interval");
    add_seconds(app, "--settle", settings.settling,
                "Seconds at the start whose pauses are ignored");
    app.add_option("--ack-timeout", settings.ack_timeout,
                   "The QPs' timeout: 4.096 us x 2^N, with 7 retries")
        ->check(CLI::Range(0, 31));
    app.add_flag("--relaxed-ordering", settings.relaxed_ordering,
                 "Register the target with IBV_ACCESS_RELAXED_ORDERING");
    app.add_flag("--after-atomic", settings.after_atomic,
                 "Before each write, add 1 to its first word, which spoils a write that overtakes "
                 "it. The size must be a multiple of 8");
}

int run(int argc, char** argv)
{
    CLI::App app("Streams RDMA writes between two devices, checks every byte, and reports the "
                 "goodput as JSON.",
                 "mrc-stream");
    Settings settings;
    std::string started_file;
    add_options(app, settings);
    app.add_option("--started", started_file, "Create this file just before the first write");
    app.footer(epilogue);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }

    if (mrc::stream::only_serves(settings)) {
        mrc::stream::serve(settings);
        return 0;
    }
    const Result result = mrc::stream::run(settings, [&] {
        if (!started_file.empty() && !std::ofstream(started_file))
            throw std::system_error(errno, std::generic_category(), started_file);
    });
    std::cout << report(settings, result).dump(2) << '\n';
    if (result.first_error.empty())
        return 0;
    std::cerr << "mrc-stream: " << result.first_error << '\n';
    return 1;
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "mrc-stream: " << error.what() << '\n';
        return 2;
    }
}
