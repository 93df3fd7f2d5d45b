// SPDX-License-Identifier: GPL-2.0
#include "profile_call.hpp"

#include <cmath>

using namespace mrc::ocp;
using mrc::ProfileMode;

namespace {

constexpr int last_bit = MRC_CTL_CC_PROFILE_CONFIG;
constexpr double million = 1e6;

/// What is not zero stays so, since 0 means automatic.
uint32_t to_whole(double value, double scale)
{
    const double scaled = value * scale;
    require(scaled >= 0 && scaled <= UINT32_MAX, "a parameter of NSCC is out of range");
    return static_cast<uint32_t>(scaled > 0 ? std::max(std::round(scaled), 1.0) : 0);
}

/// Calls pair(OCP's member, ours, how many of our units make one of OCP's) for each parameter.
void for_each_parameter(auto& ocp, auto& ours, auto pair)
{
    pair(ocp.base_rtt, ours.base_rtt_ns, 1);
    pair(ocp.target_delay, ours.target_delay_ns, 1);
    pair(ocp.max_cwnd, ours.max_window, 1);
    pair(ocp.fi, ours.fair_increase, 1);
    pair(ocp.eta, ours.eta, 1);
    pair(ocp.adjust_bytes_threshold, ours.adjust_bytes, 1);
    pair(ocp.adjust_period_threshold, ours.adjust_period_ns, 1);
    pair(ocp.fi_scale, ours.fast_scale, million);
    pair(ocp.gamma, ours.gamma, million);
    pair(ocp.max_md_jump, ours.min_decrease_factor, million);
    pair(ocp.qa_gate, ours.adapt_gate, 1);
    pair(ocp.qa_threshold, ours.adapt_delay_ns, 1);
    pair(ocp.disable_qa, ours.no_quick_adapt, 1);
}

mrc::CcConfig read_config(const mrc_ctl_cc_nscc_cfg& ocp)
{
    mrc::CcConfig ours;
    for_each_parameter(ocp, ours,
                       [](double from, uint32_t& to, double scale) { to = to_whole(from, scale); });
    ours.no_quick_adapt = ours.no_quick_adapt != 0;
    return ours;
}

mrc_ctl_cc_nscc_cfg describe_config(const mrc::CcConfig& ours)
{
    mrc_ctl_cc_nscc_cfg ocp{};
    for_each_parameter(ocp, ours, []<typename T>(T& to, uint32_t from, double scale) {
        to = static_cast<T>(from / scale);
    });
    return ocp;
}

ProfileMode read_algorithm(const char* name)
{
    require(!name || name == std::string_view(nscc_name), "the algorithm is unknown");
    return name ? ProfileMode::nscc : ProfileMode::no_cc;
}

} // namespace

int mrc_ctl_query_cc_profile(mrc_context* context, uint64_t id, mrc_ctl_cc_profile_attr* attr,
                             int mask)
{
    return status([&] {
        ProfileCall call(context, {mrc::ProfileKind::cc, id}, mask, last_bit);
        const auto profile = call.read(given(attr));
        if (!profile)
            return;
        const bool nscc = profile->settings.mode == ProfileMode::nscc;
        const auto config = describe_config(profile->settings.cc.value_or(mrc::CcConfig{}));
        attr->algorithm = nscc ? nscc_name : nullptr;
        if (mask & MRC_CTL_CC_PROFILE_CONFIG)
            attr->cc_config = nscc ? context->device->keep(id, config) : nullptr;
    });
}

int mrc_ctl_modify_cc_profile(mrc_context* context, uint64_t id, mrc_ctl_cc_profile_attr* attr,
                              int mask)
{
    return status([&] {
        ProfileCall call(context, {mrc::ProfileKind::cc, id}, mask, last_bit);
        mrc::ProfileChange change = call.begin_change(given(attr));
        if (mask & MRC_CTL_CC_PROFILE_ALGORITHM)
            change.settings.mode = read_algorithm(attr->algorithm);
        if (mask & MRC_CTL_CC_PROFILE_CONFIG) {
            const auto* config = static_cast<const mrc_ctl_cc_nscc_cfg*>(attr->cc_config);
            change.settings.cc = config ? read_config(*config) : mrc::CcConfig{};
        }
        call.commit(change);
    });
}
