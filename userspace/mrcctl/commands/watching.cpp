// SPDX-License-Identifier: GPL-2.0
// The commands that show what is going on.
#include "commands.hpp"

#include "json_view.hpp"
#include "repetition.hpp"
#include "reports.hpp"
#include "text/syntax.hpp"
#include "text_view.hpp"
#include "top_view.hpp"

#include <poll.h>

#include <ostream>
#include <thread>

namespace mrcctl {
namespace {

using mrc::Control;
using namespace mrc::text;
using namespace std::chrono_literals;

/// Long enough for rates, and too short to feel like waiting.
constexpr auto glance = 250ms;
constexpr auto lately = 1h;

std::vector<mrc::Event> late_failures(std::vector<mrc::Event> events)
{
    const auto horizon = (std::chrono::system_clock::now() - lately).time_since_epoch();
    std::erase_if(events, [&](const mrc::Event& event) {
        return !std::holds_alternative<mrc::QpEvent>(event.subject) ||
               std::chrono::nanoseconds(event.time_ns) < horizon;
    });
    return events;
}

Overview look(Control& control, const mrc::DeviceFilter& dev, mrc::Snapshot before)
{
    Overview overview{std::move(before), mrc::take_snapshot(control, dev), {}};
    overview.diagnosis = mrc::diagnose_quietly(control, overview.now);
    overview.failures = late_failures(control.events(dev));
    return overview;
}

std::string status(Arguments& arguments, Invocation& call)
{
    const auto dev = read_device_filter(arguments);
    Control control;
    mrc::Snapshot before = mrc::take_brief_snapshot(control, dev);
    if (!before.planes.empty())
        std::this_thread::sleep_for(glance);
    const Overview overview = look(control, dev, std::move(before));
    return call.json ? to_json(overview) : to_text(overview);
}

std::string stats(Arguments& arguments, Invocation& call)
{
    const auto dev = read_device_filter(arguments);
    const bool prometheus = call.flags.contains("--prometheus");
    if (prometheus && call.json)
        throw mrc::InvalidInput("give either --prometheus or --json, not both");
    Control control;
    if (prometheus)
        return mrc::to_prometheus(mrc::take_snapshot(control, dev));
    const auto snapshot = mrc::take_brief_snapshot(control, dev);
    return call.json ? stats_json(snapshot) : stats_text(snapshot);
}

std::string events(Arguments& arguments, Invocation& call)
{
    const auto dev = read_device_filter(arguments);
    const auto recent = Control().events(dev);
    return call.json ? to_json(recent) : to_lines(recent);
}

std::string monitor(Arguments& arguments, Invocation& call)
{
    Repetition wanted;
    const auto dev = read_device_filter(arguments, {wanted.keyword("count")});
    Control().devices(dev); // refuses a name that is no device's
    mrc::EventStream stream;
    while (call.out && !wanted.is_over()) {
        pollfd source{stream.descriptor(), POLLIN, 0};
        poll(&source, 1, -1);
        for (const mrc::Event& event : stream.take()) {
            if (wanted.is_over() || (dev && event.dev != dev))
                continue;
            call.out << (call.json ? to_json(event) : to_lines({event}));
            wanted.count();
        }
        call.out.flush();
    }
    return {};
}

class Top {
public:
    Top(mrc::DeviceFilter dev, std::chrono::microseconds interval)
        : dev_(std::move(dev)), interval_(interval), now_(mrc::take_snapshot(control_, dev_)),
          due_(now_.time + std::min<std::chrono::microseconds>(glance, interval))
    {
    }

    void run_in_pipe(Invocation& call, Repetition frames)
    {
        for (; call.out && !frames.is_over(); frames.count()) {
            std::this_thread::sleep_until(due_);
            advance();
            if (call.json)
                call.out << to_json(Overview{before_, now_, mrc::diagnose_quietly(control_, now_),
                                             late_failures(events_)});
            else
                call.out << top_frame(before_, now_, events_, {}) << '\n';
            call.out.flush();
        }
    }

    void run_on_terminal(std::ostream& out, Repetition frames)
    {
        Terminal terminal(out);
        while (out) {
            const Terminal::Wake wake = terminal.wait_until(due_);
            if (wake == Terminal::Wake::quit ||
                (wake == Terminal::Wake::timeout && frames.is_over()))
                return;
            if (wake == Terminal::Wake::timeout) {
                advance();
                frames.count();
            }
            terminal.draw(top_frame(before_, now_, events_, terminal.screen()));
        }
    }

private:
    void advance()
    {
        before_ = std::move(now_);
        now_ = mrc::take_snapshot(control_, dev_);
        events_ = control_.events(dev_);
        due_ = now_.time + interval_;
    }

    Control control_;
    mrc::DeviceFilter dev_;
    std::chrono::microseconds interval_;
    mrc::Snapshot before_{};
    mrc::Snapshot now_;
    std::vector<mrc::Event> events_;
    std::chrono::steady_clock::time_point due_;
};

std::string top(Arguments& arguments, Invocation& call)
{
    std::chrono::microseconds interval = 1s;
    Repetition frames;
    const auto dev = read_device_filter(
        arguments, {keyword("every", interval, parse_duration), frames.keyword("count")});
    Top view(dev, interval);
    if (!call.json && Terminal::is_present())
        view.run_on_terminal(call.out, frames);
    else
        view.run_in_pipe(call, frames);
    return {};
}

constexpr std::string_view top_details = R"(Keywords:
  every TIME  between pictures (default 1s)
  count N     stop after this many

The key q quits. NO_COLOR turns colour off, and a pipe gets plain text.
)";

} // namespace

std::vector<Object> watching_objects()
{
    return {
        {"status",
         {{.run = status,
           .summary = "Show devices, planes, peers and anything wrong (the default)"}}},
        {"top",
         {{.run = top,
           .synopsis = "[DEV] [every TIME] [count N]",
           .summary = "Watch each plane's load and each uplink's health",
           .details = top_details,
           .example = "mrc0 every 500ms"}}},
        {"stats",
         {{.run = stats,
           .synopsis = "[DEV] [--prometheus]",
           .summary = "Show counters, drops and round trips",
           .details =
               "Options:\n  --prometheus  print metrics, for node_exporter's textfile folder\n",
           .example = "--prometheus",
           .flags = {"--prometheus"}}}},
        {"events",
         {{.run = events,
           .summary = "List what has lately happened to paths, planes and queue pairs"}}},
        {"monitor",
         {{.run = monitor,
           .synopsis = "[DEV] [count N]",
           .summary = "Print such events as they happen",
           .details = "Keywords:\n  count N  stop after this many\n"}}},
    };
}

} // namespace mrcctl
