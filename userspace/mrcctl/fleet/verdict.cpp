// SPDX-License-Identifier: GPL-2.0
// A probe that is answered clears all that it crossed. Of the parts that are left, the one that
// explains the most lost probes is blamed, and so on until all are explained.
#include "verdict.hpp"

#include "netlink/contains.hpp"
#include "text/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace mrcctl::fleet {
namespace {

/// Where several explain the same, the first is named first. A `wire` joins two hosts directly.
enum class PartKind : std::uint8_t { node, plane, spine, leaf, link, cable, wire };

struct Part {
    PartKind kind = PartKind::node;
    std::uint32_t plane = 0;
    std::size_t first = 0;  ///< a host, a leaf or a spine
    std::size_t second = 0; ///< a link's spine, or a wire's other host

    auto operator<=>(const Part&) const = default;
};

struct Miss {
    std::size_t from = 0;
    std::size_t to = 0;
    std::uint32_t plane = 0;
    std::vector<Part> crossed;
};

/// What there is to know of one symptom.
struct Evidence {
    std::set<Part> cleared;
    std::vector<Miss> misses;
};

class Judge {
public:
    Judge(const Inventory& fleet, const std::vector<Report>& reports)
        : fleet_(fleet), hosts_(fleet.hosts), reports_(reports)
    {
    }

    Verdict run()
    {
        std::map<std::string, std::size_t> indices;
        for (const Host& host : hosts_)
            indices.emplace(host.name, indices.size());
        for (std::size_t from = 0; from < hosts_.size(); ++from) {
            take_own_word(from);
            if (reports_[from].peers.contains(hosts_[from].name))
                continue;
            for (const auto& [name, trials] : reports_[from].peers)
                if (const auto to = indices.find(name); to != indices.end())
                    take_trials(from, to->second, trials);
        }
        blame(silence_, "passes nothing");
        blame(holes_, "drops full-size packets, and needs a larger MTU");
        compare_properties();
        return std::move(verdict_);
    }

private:
    [[nodiscard]] bool is_down(std::size_t host, std::uint32_t plane) const
    {
        return mrc::contains(reports_[host].planes_down, plane);
    }

    void take_own_word(std::size_t host)
    {
        const std::string& name = hosts_[host].name;
        const Report& report = reports_[host];
        const auto complain = [&](const std::string& text) {
            verdict_.faults.push_back({"report", name, {}, name + text});
        };
        if (!report.failure.empty())
            complain(" gave no report: " + report.failure);
        else if (report.peers.contains(name))
            complain(" gave another node's report");
        else if (report.peers.empty() && hosts_.size() > 1)
            complain(" probed nothing, since all its paths are down or denied");
        for (const std::uint32_t plane : reports_[host].planes_down)
            if (plane < hosts_[host].ports.size())
                add_fault({PartKind::cable, plane, host}, "is down", {});
    }

    [[nodiscard]] std::vector<Part> crossed(std::size_t from, std::size_t to,
                                            const Trial& trial) const
    {
        using enum PartKind;
        std::vector<Part> parts{{node, 0, from}, {node, 0, to}};
        if (fleet_.kind == Kind::cables) {
            parts.push_back(
                {wire, fleet_.is_mesh() ? 0 : trial.plane, std::min(from, to), std::max(from, to)});
            return parts;
        }
        parts.push_back({plane, trial.plane});
        for (const std::size_t host : {from, to}) {
            if (trial.plane < hosts_[host].ports.size())
                parts.push_back({cable, trial.plane, host});
            if (fleet_.plan && !mrc::contains(parts, {leaf, trial.plane, hosts_[host].leaf}))
                parts.push_back({leaf, trial.plane, hosts_[host].leaf});
            if (trial.uplink)
                parts.push_back({link, trial.plane, hosts_[host].leaf, *trial.uplink});
        }
        if (trial.uplink)
            parts.push_back({spine, trial.plane, *trial.uplink});
        return parts;
    }

    [[nodiscard]] bool have_same_mtu(std::size_t one, std::size_t other) const
    {
        const auto& ours = reports_[one].properties;
        const auto& theirs = reports_[other].properties;
        return ours.contains(rdma_mtu_property) && theirs.contains(rdma_mtu_property) &&
               ours.at(rdma_mtu_property) == theirs.at(rdma_mtu_property);
    }

    void take_trial(std::size_t from, std::size_t to, const Trial& trial)
    {
        if (trial.outcome == Outcome::lost && trial.plane >= hosts_[to].ports.size())
            return;
        const Reach reach = trial.outcome == Outcome::lost ? Reach::none : Reach::all;
        const auto [pair, is_new] = verdict_.reach[trial.plane].try_emplace({from, to}, reach);
        if (pair->second != reach)
            pair->second = Reach::some;

        std::vector<Part> parts = crossed(from, to, trial);
        if (trial.outcome == Outcome::lost) {
            if (fleet_.is_mesh() || !is_down(to, trial.plane))
                silence_.misses.push_back({from, to, trial.plane, parts});
            return;
        }
        if (trial.outcome == Outcome::detour && !fleet_.is_mesh())
            parts.resize(2);
        silence_.cleared.insert(parts.begin(), parts.end());
        if (trial.outcome != Outcome::small_only)
            holes_.cleared.insert(parts.begin(), parts.end());
        else if (have_same_mtu(from, to))
            holes_.misses.push_back({from, to, trial.plane, parts});
    }

    void take_trials(std::size_t from, std::size_t to, const std::vector<Trial>& trials)
    {
        if (fleet_.is_mesh() && !trials.empty())
            take_trial(from, to, {0, {}, std::ranges::min(trials, {}, &Trial::outcome).outcome});
        for (const Trial& trial : fleet_.is_mesh() ? std::span<const Trial>{} : trials)
            take_trial(from, to, trial);
    }

    [[nodiscard]] std::string name_of(const Part& part) const
    {
        switch (part.kind) {
        case PartKind::node:
            return hosts_[part.first].name;
        case PartKind::plane:
            return "the whole plane";
        case PartKind::spine:
            return fmt::format("spine {}", part.first);
        case PartKind::leaf:
            return fmt::format("leaf {}", part.first);
        case PartKind::link:
            return fmt::format("the link from leaf {} to spine {}", part.first, part.second);
        case PartKind::cable:
            return fmt::format("the cable of {} on {}", hosts_[part.first].name,
                               hosts_[part.first].ports[part.plane]);
        case PartKind::wire:
            return fmt::format("the cable between {} and {}", hosts_[part.first].name,
                               hosts_[part.second].name);
        }
        return {};
    }

    void add_fault(const Part& part, const std::string& symptom, const std::vector<Part>& rivals)
    {
        constexpr std::array kinds{"node", "plane", "spine", "leaf", "link", "cable", "cable"};
        FleetFault fault{kinds.at(static_cast<std::size_t>(part.kind))};
        if (part.kind == PartKind::node || part.kind >= PartKind::cable)
            fault.host = hosts_[part.first].name;
        if (part.kind != PartKind::node && (part.kind != PartKind::wire || !fleet_.is_mesh())) {
            fault.plane = part.plane;
            fault.text = fmt::format("plane {}: ", part.plane);
        }
        fault.text += name_of(part) + " " + symptom;
        const std::size_t named = std::min<std::size_t>(rivals.size(), 3);
        for (const Part& rival : std::span(rivals).first(named))
            fault.text += (&rival == rivals.data() ? "; or else " : ", or ") + name_of(rival);
        if (rivals.size() > named)
            fault.text += ", or " + mrc::text::count_of(rivals.size() - named, "other");
        verdict_.faults.push_back(fault);
    }

    static std::map<Part, std::size_t> suspects(const Evidence& evidence)
    {
        std::map<Part, std::size_t> counts;
        for (const Miss& miss : evidence.misses)
            for (const Part& part : miss.crossed)
                if (!evidence.cleared.contains(part))
                    ++counts[part];
        return counts;
    }

    void blame(Evidence& evidence, const std::string& symptom)
    {
        for (auto counts = suspects(evidence); !counts.empty();) {
            const auto merit = [&](const auto& entry) {
                return std::pair(entry.second, entry.first.kind == PartKind::node &&
                                                   !reports_[entry.first.first].failure.empty());
            };
            const auto worst = *std::ranges::max_element(counts, {}, merit);
            std::erase_if(evidence.misses, [&](const Miss& miss) {
                return mrc::contains(miss.crossed, worst.first);
            });
            auto left = suspects(evidence);
            std::vector<Part> rivals;
            for (const auto& entry : counts)
                if (entry != worst && merit(entry) == merit(worst) && !left.contains(entry.first))
                    rivals.push_back(entry.first);
            add_fault(worst.first, symptom, rivals);
            counts = std::move(left);
        }
        report_unexplained(evidence, symptom);
    }

    /// As where switches choose the paths, and so no probe is known to cross a given spine.
    void report_unexplained(const Evidence& evidence, const std::string& symptom)
    {
        std::map<std::uint32_t, std::set<std::pair<std::size_t, std::size_t>>> pairs;
        for (const Miss& miss : evidence.misses)
            pairs[miss.plane].emplace(miss.from, miss.to);
        for (const auto& [plane, ends] : pairs)
            verdict_.faults.push_back(
                {"paths",
                 {},
                 plane,
                 fmt::format("plane {}: some link or switch {}, for {} such as {} to {}", plane,
                             symptom, mrc::text::count_of(ends.size(), "pair"),
                             hosts_[ends.begin()->first].name, hosts_[ends.begin()->second].name)});
    }

    void compare_properties()
    {
        std::map<std::string, std::map<std::string, std::size_t>> counts;
        for (const Report& report : reports_)
            for (const auto& [name, value] : report.properties)
                ++counts[name][value];
        const auto count = [](const auto& entry) { return entry.second; };
        for (std::size_t host = 0; host < hosts_.size(); ++host)
            for (const auto& [name, value] : reports_[host].properties)
                if (const auto& usual = *std::ranges::max_element(counts[name], {}, count);
                    value != usual.first)
                    verdict_.faults.push_back(
                        {"difference",
                         hosts_[host].name,
                         {},
                         fmt::format("{} has the {} {}, against {} on {}", hosts_[host].name, name,
                                     value, usual.first,
                                     mrc::text::count_of(usual.second, "node"))});
    }

    const Inventory& fleet_;
    const std::vector<Host>& hosts_;
    const std::vector<Report>& reports_;
    Evidence silence_;
    Evidence holes_; ///< in the MTU
    Verdict verdict_;
};

} // namespace

Verdict judge(const Inventory& fleet, const std::vector<Report>& reports)
{
    return Judge(fleet, reports).run();
}

} // namespace mrcctl::fleet
