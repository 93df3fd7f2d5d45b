// SPDX-License-Identifier: GPL-2.0
#include "profile_call.hpp"

#include <cmath>

using namespace mrc::ocp;
using mrc::ProfileMode;

namespace {

constexpr int last_bit = MRC_CTL_CC_PROFILE_CONFIG;
constexpr double million = 1e6;

/// What is not zero stays so, since 0 means automatic.
uint32_t to_whole(float value, double scale)
{
    const double scaled = value * scale;
    require(scaled >= 0 && scaled <= UINT32_MAX, "a parameter of NSCC is out of range");
    return static_cast<uint32_t>(scaled > 0 ? std::max(std::round(scaled), 1.0) : 0);
}

float from_millionths(uint32_t value)
{
    return static_cast<float>(value / million);
}

mrc::CcConfig read_config(const mrc_ctl_cc_nscc_cfg& config)
{
    return {
        .base_rtt_ns = config.base_rtt,
        .target_delay_ns = config.target_delay,
        .max_window = config.max_cwnd,
        .fair_increase = to_whole(config.fi, 1),
        .eta = to_whole(config.eta, 1),
        .adjust_bytes = config.adjust_bytes_threshold,
        .adjust_period_ns = config.adjust_period_threshold,
        .fast_scale = to_whole(config.fi_scale, million),
        .gamma = to_whole(config.gamma, million),
        .min_decrease_factor = to_whole(config.max_md_jump, million),
        .adapt_gate = config.qa_gate,
        .adapt_delay_ns = config.qa_threshold,
        .no_quick_adapt = config.disable_qa != 0,
    };
}

mrc_ctl_cc_nscc_cfg describe_config(const mrc::CcConfig& config)
{
    return {
        .disable_qa = config.no_quick_adapt != 0,
        .adjust_bytes_threshold = config.adjust_bytes,
        .adjust_period_threshold = config.adjust_period_ns,
        .base_rtt = config.base_rtt_ns,
        .eta = static_cast<float>(config.eta),
        .fi = static_cast<float>(config.fair_increase),
        .fi_scale = from_millionths(config.fast_scale),
        .gamma = from_millionths(config.gamma),
        .max_md_jump = from_millionths(config.min_decrease_factor),
        .max_cwnd = config.max_window,
        .qa_gate = static_cast<uint8_t>(config.adapt_gate),
        .qa_threshold = config.adapt_delay_ns,
        .target_delay = config.target_delay_ns,
    };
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
