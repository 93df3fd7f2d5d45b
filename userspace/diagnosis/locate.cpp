// SPDX-License-Identifier: GPL-2.0
// An element is to blame when its loop does worse than the parent loop, which lacks only it.
#include "loops.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace mrc::diagnosis {
namespace {

/// A loop that returns none of these gets no more.
constexpr std::uint32_t first_probes = 20;
constexpr std::uint32_t doubt_factor = 10;

// In standard deviations. A lossy parent has many children, each with its chance to look worse.
constexpr double excess_to_doubt = 0.9;
constexpr double excess_over_clean_parent = 2.8;
constexpr double excess_over_lossy_parent = 5;

bool is_silent(const Loop& loop)
{
    return loop.small.answered + loop.full.answered == 0;
}

bool has_mtu_hole(const Loop& loop)
{
    return loop.full.answered == 0 && 2 * loop.small.answered > loop.small.sent;
}

struct Losses {
    double lost;
    double sent;

    [[nodiscard]] double share() const { return sent > 0 ? lost / sent : 0; }
};

Losses losses_of(const Loop& loop)
{
    const Tally full = has_mtu_hole(loop) ? Tally{} : loop.full;
    return {1.0 * (loop.small.lost() + full.lost()), 1.0 * (loop.small.sent + full.sent)};
}

/// The share that is lost of those that would have come round the parent.
double added_share(const Losses& child, const Losses& parent)
{
    return child.share() <= parent.share() ? 0 : 1 - (1 - child.share()) / (1 - parent.share());
}

/// The two-proportion z statistic.
double excess(const Losses& child, const Losses& parent)
{
    if (child.share() <= parent.share() || parent.sent == 0)
        return 0;
    const double pooled = (child.lost + parent.lost) / (child.sent + parent.sent);
    return (child.share() - parent.share()) /
           std::sqrt(pooled * (1 - pooled) * (1 / child.sent + 1 / parent.sent));
}

class Survey {
public:
    Survey(std::vector<Loop>& loops, const Surroundings& around, const Prober& prober)
        : loops_(loops), prober_(prober), settled_(loops.size())
    {
        for (const Plane& plane : around.planes)
            if (plane.state == PlaneState::down)
                down_.push_back(plane.index);
    }

    void probe_all(std::uint32_t count)
    {
        std::vector<std::size_t> tier =
            those([&](const Loop& loop) { return !loop.parent && !is_down(loop); });
        // The first probes wait for the next hops to be found.
        probe(tier, 1);
        forget(tier);
        while (!tier.empty()) {
            probe(tier, std::min(count, first_probes));
            std::erase_if(tier, [&](std::size_t index) { return is_silent(loops_[index]); });
            probe(tier, count - std::min(count, first_probes));
            tier = those([&](const Loop& loop) {
                return loop.parent && std::binary_search(tier.begin(), tier.end(), *loop.parent);
            });
        }
    }

    /// Looks again, and longer, at each loop that fared worse than its parent, and at its
    /// ancestors: they may have been lucky, or have failed since.
    void settle_doubts(std::uint32_t count)
    {
        std::vector<std::size_t> again;
        for (const std::size_t doubted : those([&](const Loop& loop) { return in_doubt(loop); })) {
            const Loop& loop = loops_[doubted];
            for (auto index = is_silent(loop) ? loop.parent : doubted; index && !settled_[*index];
                 index = loops_[*index].parent) {
                settled_[*index] = true;
                again.push_back(*index);
            }
        }
        forget(again);
        probe(again, doubt_factor * count);
    }

    [[nodiscard]] std::optional<Fault> fault_of(std::size_t index) const
    {
        const Loop& loop = loops_[index];
        if (!is_reached(loop))
            return std::nullopt;
        if (is_silent(loop))
            return Fault{loop.element, is_down(loop) ? Symptom::down : Symptom::silent};
        if (opens_mtu_hole(loop))
            return Fault{loop.element, Symptom::mtu_hole};
        const Losses own = losses_of(loop);
        const Losses parent = losses_before(loop);
        if (!settled_[index] || excess(own, parent) < (parent.lost == 0 ? excess_over_clean_parent
                                                                        : excess_over_lossy_parent))
            return std::nullopt;
        return Fault{loop.element, Symptom::lossy, added_share(own, parent)};
    }

    [[nodiscard]] bool is_reached(const Loop& loop) const
    {
        for (auto index = loop.parent; index; index = loops_[*index].parent)
            if (is_silent(loops_[*index]))
                return false;
        return true;
    }

private:
    [[nodiscard]] std::vector<std::size_t> those(const std::function<bool(const Loop&)>& fit) const
    {
        std::vector<std::size_t> indices;
        for (std::size_t index = 0; index < loops_.size(); ++index)
            if (fit(loops_[index]))
                indices.push_back(index);
        return indices;
    }

    [[nodiscard]] bool is_down(const Loop& loop) const
    {
        return std::count(down_.begin(), down_.end(), loop.element.plane) != 0;
    }

    [[nodiscard]] bool opens_mtu_hole(const Loop& loop) const
    {
        return has_mtu_hole(loop) && !(loop.parent && loops_[*loop.parent].full.answered == 0);
    }

    /// What a loop may lose without its own element. It passes twice through the switch at which
    /// its parent turns back, so whatever the parent added may count twice.
    [[nodiscard]] Losses losses_before(const Loop& loop) const
    {
        if (!loop.parent)
            return {0, losses_of(loop).sent};
        const Loop& parent = loops_[*loop.parent];
        Losses losses = losses_of(parent);
        if (parent.parent)
            losses.lost += (losses.sent - losses.lost) *
                           added_share(losses, losses_of(loops_[*parent.parent]));
        return losses;
    }

    [[nodiscard]] bool in_doubt(const Loop& loop) const
    {
        return is_reached(loop) && (is_silent(loop) || opens_mtu_hole(loop) ||
                                    excess(losses_of(loop), losses_before(loop)) > excess_to_doubt);
    }

    void forget(const std::vector<std::size_t>& indices)
    {
        for (const std::size_t index : indices)
            loops_[index].small = loops_[index].full = {};
    }

    /// Small and full-size probes take turns, and so do the loops, so that no link gets a burst.
    void probe(const std::vector<std::size_t>& indices, std::uint32_t count)
    {
        std::vector<Probe> probes;
        for (std::uint32_t turn = 0; turn < count; ++turn)
            for (const std::size_t index : indices)
                probes.push_back({.plane = loops_[index].element.plane,
                                  .srv6 = loops_[index].srv6,
                                  .full_size = turn % 2 != 0});
        const std::vector<ProbeOutcome> outcomes = prober_(probes);
        for (std::size_t number = 0; number < probes.size(); ++number) {
            Loop& loop = loops_[indices[number % indices.size()]];
            (probes[number].full_size ? loop.full : loop.small).add(outcomes.at(number));
        }
    }

    std::vector<Loop>& loops_;
    const Prober& prober_;
    std::vector<bool> settled_;
    std::vector<std::uint32_t> down_;
};

/// A switch that a link's fault may belong to, or nothing.
using SwitchOf = std::optional<Element> (*)(const Element& link);

std::optional<Element> leaf_of(const Element& link)
{
    if (link.kind != ElementKind::link)
        return std::nullopt;
    return Element{ElementKind::leaf, link.plane, link.port, link.leaf, {}, {}, link.far};
}

std::optional<Element> spine_of(const Element& link)
{
    if (link.kind != ElementKind::link || !link.far)
        return std::nullopt;
    return Element{ElementKind::spine, link.plane, link.port, {}, link.spine, link.uplink};
}

/// Where several links of a switch were tried and all ail alike, the switch is the likelier fault.
void blame_switches(std::vector<Fault>& faults, const std::vector<Element>& tried,
                    SwitchOf switch_of)
{
    for (std::size_t index = 0; index < faults.size(); ++index) {
        const Fault first = faults[index];
        const auto suspect = switch_of(first.element);
        if (!suspect)
            continue;
        const auto is_its = [&](const Element& link) {
            return link.plane == suspect->plane && switch_of(link) == suspect;
        };
        const auto ails_alike = [&](const Fault& fault) {
            return is_its(fault.element) && fault.symptom == first.symptom;
        };
        const auto ailing = std::count_if(faults.begin(), faults.end(), ails_alike);
        if (ailing < 2 || ailing != std::count_if(tried.begin(), tried.end(), is_its))
            continue;
        faults[index].element = *suspect;
        std::erase_if(faults, ails_alike);
    }
}

} // namespace

void locate_faults(FabricMap& map, const Surroundings& around, std::uint32_t count,
                   const Prober& prober)
{
    Survey survey(map.loops, around, prober);
    survey.probe_all(count);
    survey.settle_doubts(count);

    std::vector<Element> tried;
    for (std::size_t index = 0; index < map.loops.size(); ++index) {
        if (survey.is_reached(map.loops[index]))
            tried.push_back(map.loops[index].element);
        if (auto fault = survey.fault_of(index))
            map.faults.push_back(std::move(*fault));
    }
    blame_switches(map.faults, tried, leaf_of);
    blame_switches(map.faults, tried, spine_of);
    for (Fault& fault : map.faults)
        fault.paths = paths_across(fault.element, around);
}

} // namespace mrc::diagnosis
