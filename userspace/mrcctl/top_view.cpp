// SPDX-License-Identifier: GPL-2.0
#include "top_view.hpp"

#include "cells.hpp"
#include "text_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace mrcctl {
namespace {

using namespace mrc::text;

/// ANSI's numbers.
enum class Colour { plain = 0, bold = 1, red = 31, green = 32, yellow = 33, magenta = 35 };

constexpr std::size_t figures_width = 42;
constexpr std::size_t least_bar_width = 10;
constexpr std::size_t date_width = sizeof("2000-01-01");
constexpr std::size_t events_in_a_pipe = 3;
constexpr std::uint64_t story_ns = 5'000'000'000;

/// Lines that are cut at the screen's edge.
class Canvas {
public:
    explicit Canvas(const Screen& screen) : screen_(screen) {}

    void write(std::string_view text, Colour colour = Colour::plain)
    {
        // Writing in the last column would wrap on some terminals.
        text = text.substr(0, std::max<std::size_t>(screen_.columns, 1) - 1 - column_);
        if (rows_left() == 0 || text.empty())
            return;
        column_ += text.size();
        if (screen_.colour && colour != Colour::plain)
            text_ += fmt::format("\033[{}m{}\033[0m", static_cast<int>(colour), text);
        else
            text_ += text;
    }

    void end_line(std::string_view text = {}, Colour colour = Colour::plain)
    {
        write(text, colour);
        if (rows_left() == 0)
            return;
        text_ += '\n';
        column_ = 0;
        ++row_;
    }

    [[nodiscard]] std::size_t rows_left() const
    {
        return screen_.rows == 0 ? SIZE_MAX : screen_.rows - row_;
    }

    [[nodiscard]] const std::string& text() const { return text_; }

private:
    Screen screen_;
    std::string text_;
    std::size_t column_ = 0;
    std::size_t row_ = 0;
};

struct Mark {
    char symbol;
    Colour colour;
};

/// The worst state wins, so that one bad path shows among any number of peers.
Mark mark_of(const mrc::UplinkActivity& cell, std::uint64_t busiest)
{
    const mrc::PathCounts& paths = cell.paths;
    if (paths.bad != 0)
        return {'X', Colour::red};
    if (paths.down != 0)
        return {'_', Colour::red};
    if (paths.denied != 0)
        return {'D', Colour::magenta};
    if (paths.suspect > paths.good)
        return {'?', Colour::yellow};
    if (cell.sent == 0)
        return {paths.good != 0 ? '.' : ' ', Colour::plain};
    return {static_cast<char>('0' + (9 * cell.sent + busiest - 1) / busiest), Colour::green};
}

/// The uplinks of each plane, as many to a cell as it takes to fit.
class UplinkMap {
public:
    UplinkMap(const mrc::UplinkGrid& grid, std::size_t most_cells)
    {
        for (const auto& [plane, uplinks] : grid)
            uplinks_ = std::max<std::size_t>(uplinks_, uplinks.rbegin()->first + 1);
        per_cell_ = (uplinks_ + most_cells - 1) / most_cells;
        for (const auto& [plane, uplinks] : grid) {
            for (const auto& [uplink, activity] : uplinks) {
                std::vector<mrc::UplinkActivity>& row = rows_[plane];
                row.resize(uplink / per_cell_ + 1);
                merge(row.back(), activity);
                busiest_ = std::max(busiest_, row.back().sent);
            }
        }
    }

    [[nodiscard]] std::size_t width() const { return (uplinks_ + per_cell_ - 1) / per_cell_; }

    [[nodiscard]] std::string heading() const
    {
        return per_cell_ == 1 ? fmt::format("UPLINKS 0-{}", uplinks_ - 1)
                              : fmt::format("UPLINKS 0-{} by {}", uplinks_ - 1, per_cell_);
    }

    void draw(Canvas& canvas, std::uint32_t plane) const
    {
        const auto row = rows_.find(plane);
        if (row == rows_.end())
            return;
        canvas.write(" ");
        for (const mrc::UplinkActivity& cell : row->second) {
            const Mark mark = mark_of(cell, busiest_);
            canvas.write({&mark.symbol, 1}, mark.colour);
        }
    }

private:
    static void merge(mrc::UplinkActivity& into, const mrc::UplinkActivity& more)
    {
        into.sent += more.sent;
        for (const auto count :
             {&mrc::PathCounts::good, &mrc::PathCounts::suspect, &mrc::PathCounts::bad,
              &mrc::PathCounts::down, &mrc::PathCounts::denied})
            into.paths.*count += more.paths.*count;
    }

    std::map<std::uint32_t, std::vector<mrc::UplinkActivity>> rows_;
    std::size_t uplinks_ = 1;
    std::size_t per_cell_ = 1;
    std::uint64_t busiest_ = 0;
};

void draw_plane(Canvas& canvas, const mrc::PlaneActivity& busy, double full_bar, std::size_t width)
{
    const mrc::Plane& plane = busy.plane;
    canvas.write(fmt::format("{:>2} {:<10.10} ", plane.index, plane.port));
    canvas.write(fmt::format("{:<7} ", to_string(plane.state)),
                 plane.state == mrc::PlaneState::up ? Colour::plain : Colour::red);
    canvas.write(fmt::format("{:>5} {:>5} ", format_rate(busy.tx_bits_per_second),
                             format_rate(busy.rx_bits_per_second)));
    canvas.write(fmt::format("{:>6}  ", format_percent(busy.loss)),
                 busy.loss > 0 ? Colour::yellow : Colour::plain);
    const double load = std::max(busy.tx_bits_per_second, busy.rx_bits_per_second);
    const auto filled = static_cast<std::size_t>(
        load > 0 ? std::ceil(load / full_bar * static_cast<double>(width)) : 0);
    canvas.write("[");
    canvas.write(fmt::format("{:<{}}", std::string(filled, '|'), width), Colour::green);
    canvas.write("]");
}

void draw_device(Canvas& canvas, const mrc::Device& device, const mrc::Snapshot& before,
                 const mrc::Snapshot& now, std::size_t columns)
{
    const auto planes = mrc::plane_activity(before, now, device.dev);
    double tx = 0;
    double rx = 0;
    double full_bar = 0;
    for (const mrc::PlaneActivity& busy : planes) {
        tx += busy.tx_bits_per_second;
        rx += busy.rx_bits_per_second;
        full_bar = std::max({full_bar, busy.tx_bits_per_second, busy.rx_bits_per_second});
    }
    const auto qps = std::count_if(now.queue_pairs.begin(), now.queue_pairs.end(),
                                   [&](const auto& qp) { return qp.dev == device.dev && qp.peer; });
    canvas.end_line(fmt::format("{}: {}, {}/{} planes, TX {}b/s, RX {}b/s, {}, {}", device.dev,
                                device.up ? "up" : "down", device.planes_up, device.planes,
                                format_rate(tx), format_rate(rx),
                                count_of(mrc::summarize_peers(now, device.dev).size(), "peer"),
                                count_of(static_cast<std::uint64_t>(qps), "QP")),
                    Colour::bold);

    // Two brackets, a space and the unused last column stand beside the bar and the map.
    const std::size_t room =
        std::max(columns, figures_width + 2 * least_bar_width) - figures_width - 4;
    const UplinkMap map(mrc::uplink_activity(before, now, device.dev), room - least_bar_width);
    const std::size_t bar_width = std::max(
        least_bar_width, room - std::min(room, std::max(map.width(), map.heading().size())));
    canvas.end_line(fmt::format(
        "{:>2} {:<10} {:<7} {:>5} {:>5} {:>6}  {:<{}} {}", "#", "PORT", "STATE", "TX", "RX", "LOSS",
        fmt::format("0 to {}", format_rate(full_bar)), bar_width + 2, map.heading()));
    for (const mrc::PlaneActivity& busy : planes) {
        draw_plane(canvas, busy, full_bar, bar_width);
        map.draw(canvas, busy.plane.index);
        canvas.end_line();
    }
    canvas.end_line();
}

/// An event, with the earlier ones that tell the same of paths through its uplink.
struct Story {
    const mrc::Event* last;
    std::set<std::uint32_t> slots{};
};

bool belongs_to(const Story& story, const mrc::Event& event)
{
    const auto* one = std::get_if<mrc::PathEvent>(&event.subject);
    const auto* last = std::get_if<mrc::PathEvent>(&story.last->subject);
    return one && last && event.dev == story.last->dev &&
           story.last->time_ns - event.time_ns < story_ns && one->peer == last->peer &&
           one->plane == last->plane && one->uplink == last->uplink && one->state == last->state;
}

/// Oldest first. One dead link would otherwise fill the screen with its paths.
std::vector<Story> latest_stories(const std::vector<mrc::Event>& events, std::size_t most)
{
    std::vector<Story> stories;
    for (std::size_t left = events.size(); left > 0; --left) {
        const mrc::Event& event = events[left - 1];
        auto same = std::find_if(stories.begin(), stories.end(),
                                 [&](const Story& story) { return belongs_to(story, event); });
        if (same == stories.end() && stories.size() < most)
            same = stories.insert(same, {&event});
        const auto* path = std::get_if<mrc::PathEvent>(&event.subject);
        if (same != stories.end() && path)
            same->slots.insert(path->slot);
    }
    return {stories.rbegin(), stories.rend()};
}

std::string tell(const Story& story)
{
    const mrc::Event& event = *story.last;
    std::string words = mrc::describe(event);
    if (story.slots.size() > 1) {
        const auto& path = std::get<mrc::PathEvent>(event.subject);
        words = fmt::format(
            "{} paths {}: {} {}", story.slots.size(), to_string(path.state), to_string(path.peer),
            to_string(mrc::PathSelector{.plane = path.plane, .uplink = path.uplink}));
    }
    return printable(
        fmt::format("{} {} {}", time_cell(event.time_ns).substr(date_width), event.dev, words));
}

} // namespace

std::string top_frame(const mrc::Snapshot& before, const mrc::Snapshot& now,
                      const std::vector<mrc::Event>& events, const Screen& screen)
{
    Canvas canvas(screen);
    if (now.devices.empty())
        canvas.end_line("This network namespace has no mrc device.");
    for (const mrc::Device& device : now.devices)
        draw_device(canvas, device, before, now, screen.columns);
    canvas.end_line("Uplinks: 1-9 load  . idle  ? suspect  X bad  D denied  _ down      q quits");

    const std::size_t room = screen.rows == 0 ? events_in_a_pipe : canvas.rows_left();
    for (const Story& story : latest_stories(events, room))
        canvas.end_line(tell(story));
    return canvas.text();
}

} // namespace mrcctl
