// SPDX-License-Identifier: GPL-2.0
// What the doctor's checks of one device share.
#pragma once

#include "facts.hpp"
#include "text/syntax.hpp"

#include <fmt/core.h>

namespace mrc::diagnosis {

/// What a port's MTU must hold beyond the payload.
constexpr std::uint32_t header_room = 156;

class Examination {
public:
    Examination(const Facts& facts, const Device& device, Diagnosis& diagnosis)
        : facts_(facts), device_(device), dev_(device.dev), quoted_(text::shell_word(dev_)),
          diagnosis_(diagnosis)
    {
        for (const Plane& plane : facts.snapshot.planes)
            if (plane.dev == dev_)
                planes_.push_back(plane);
    }

protected:
    /// A check returns what to say if it has had no complaint.
    template <typename Checks>
    void check(const char* name, std::string (Checks::*method)())
    {
        check_ = name;
        const std::size_t before = diagnosis_.findings.size();
        const std::string all_well = (static_cast<Checks*>(this)->*method)();
        if (diagnosis_.findings.size() == before)
            add(Severity::ok, all_well, "");
    }

    void add(Severity severity, const std::string& text, const std::string& fix)
    {
        const bool is_hosts = device_.host_dev && !fix.empty() && !mendable_in_pod_;
        diagnosis_.findings.push_back({severity, dev_, check_, text, is_hosts ? ask_host() : fix});
    }

    [[nodiscard]] std::string ask_host() const
    {
        return "on the host: mrcctl doctor " + text::shell_word(device_.host_dev.value_or(""));
    }

    void fault(const std::string& text, const std::string& fix) { add(Severity::fault, text, fix); }
    void warn(const std::string& text, const std::string& fix)
    {
        add(Severity::warning, text, fix);
    }

    [[nodiscard]] Interface interface(const std::string& name) const
    {
        const auto found = facts_.interfaces.find(name);
        return found == facts_.interfaces.end() ? Interface{} : found->second;
    }

    static std::string name_of(const Plane& plane)
    {
        return fmt::format("plane {} ({})", plane.index, plane.port);
    }

    const Facts& facts_;
    const Device& device_;
    const std::string& dev_;
    const std::string quoted_; ///< the same, for a command
    Diagnosis& diagnosis_;
    std::vector<Plane> planes_;
    bool mendable_in_pod_ = false; ///< what the present check finds; most is the host's affair

private:
    const char* check_ = "";
};

void check_peers(const Facts& facts, const Device& device, Diagnosis& diagnosis);

} // namespace mrc::diagnosis
