// SPDX-License-Identifier: GPL-2.0
// The controller's view of a device and its ports.
#include "controller.hpp"

#include "boundary.hpp"

#include <mrc_profile.h>

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

namespace mrc::ocp {
namespace {

/// The module checks this for changes. The API wants it for queries too.
void require_privilege()
{
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
    check(static_cast<int>(syscall(SYS_capget, &header, sets.data())), "capget");
    if (!(sets[CAP_TO_INDEX(CAP_NET_ADMIN)].effective & CAP_TO_MASK(CAP_NET_ADMIN)))
        throw Error(EPERM, "the controller API needs CAP_NET_ADMIN");
}

Plane plane_at(Controller& controller, std::uint8_t port)
{
    for (const Plane& plane : controller.planes(controller.dev()))
        if (plane.index + 1 == port)
            return plane;
    throw InvalidInput("the device has no such port: port N is plane N - 1");
}

mrc_ctl_device_attr describe_device(Controller& controller)
{
    static std::array<const char*, 2> algorithms{nscc_name, nullptr};
    mrc_ctl_device_attr attr{
        .mrc_ctl_protocol_version = MRC_CTL_PROTOCOL_VERSION_1,
        .ev = {.ev_max_fmt_profiles = MRC_MAX_PROFILES,
               .ev_max_profiles = MRC_MAX_PROFILES,
               .ev_max_count = MRC_MAX_PROFILES * MRC_MAX_EVS,
               .ev_free_count = MRC_MAX_PROFILES * MRC_MAX_EVS,
               .ev_max_count_profile = MRC_MAX_EVS,
               .ev_count_align = 1,
               .ev_max_width = 8 * MRC_EV_BYTES,
               .ev_fmt_mode_mask =
                   MRC_CTL_EV_FMT_MODE_STEV | MRC_CTL_EV_FMT_MODE_SRV6 | MRC_CTL_EV_FMT_MODE_UDP,
               .ev_mode_mask = MRC_CTL_EV_MODE_AUTO | MRC_CTL_EV_MODE_EXP | MRC_CTL_EV_MODE_GEN,
               .ev_op_max_entries = MRC_MAX_EVS},
        .cc = {MRC_MAX_PROFILES, algorithms.data()},
        .phy_port_mask = 0,
        .opt_attr = MRC_CTL_OPT_CAP_EV_PROFILE_MODIFY_ONLINE |
                    MRC_CTL_OPT_CAP_CC_PROFILE_MODIFY_ONLINE | MRC_CTL_OPT_CAP_EV_EVENT |
                    MRC_CTL_OPT_CAP_EV_EVENT_PRECISE_DROP_CNT | MRC_CTL_OPT_CAP_EP_OP_EV_PROBE,
    };
    for (const Profile& profile : controller.profiles(controller.dev()))
        attr.ev.ev_free_count -= profile.settings.count.value_or(0);
    for (const Plane& plane : controller.planes(controller.dev()))
        attr.phy_port_mask |= 1U << (plane.index + 1);
    return attr;
}

} // namespace

Controller::Controller(const ibv_context& context)
{
    require_privilege();
    for (const mrc::Device& device : devices())
        if (device.rdma_name == context.device->name)
            dev_ = device.dev;
    if (dev_.empty())
        throw Error(EIO, "the device is gone, or in another network namespace than the caller");
}

Controller::Controller(const mrc_context* context) : Controller(*given(context).device->context())
{
}

mrc_ctl_ev to_api(const Ev& ev)
{
    mrc_ctl_ev converted{.val = {}, .port = ev.port};
    std::copy(ev.value.begin(), ev.value.end(), converted.val);
    return converted;
}

mrc_ctl_ev_state to_api(EvState state)
{
    switch (state) {
    case EvState::good:
        return MRC_CTL_EV_GOOD;
    case EvState::bad:
        return MRC_CTL_EV_ASSUMED_BAD;
    case EvState::denied:
        return MRC_CTL_EV_DENIED;
    default:
        return MRC_CTL_EV_UNKNOWN;
    }
}

Ev from_api(const mrc_ctl_ev& ev)
{
    return {std::bit_cast<EvValue>(ev.val), ev.port};
}

/// The module refuses `unset` in its turn, after the entries before it.
EvState from_api(mrc_ctl_ev_state state)
{
    for (const EvState known : {EvState::good, EvState::bad, EvState::denied})
        if (to_api(known) == state)
            return known;
    return EvState::unset;
}

ProfileMode from_api(mrc_ctl_ev_fmt_mode mode)
{
    switch (mode) {
    case MRC_CTL_EV_FMT_MODE_STEV:
        return ProfileMode::structured;
    case MRC_CTL_EV_FMT_MODE_SRV6:
        return ProfileMode::srv6;
    case MRC_CTL_EV_FMT_MODE_UDP:
        return ProfileMode::udp;
    default:
        throw InvalidInput("the format's mode is none of STEV, SRV6 and UDP");
    }
}

} // namespace mrc::ocp

using namespace mrc::ocp;

int mrc_ctl_query_device(ibv_context* device, mrc_ctl_device_attr* attr)
{
    return status([&] {
        if (!is_ours(given(device)))
            throw mrc::Error(ENOTSUP, "that is not an mrc device");
        Controller controller(*device);
        given(attr) = describe_device(controller);
    });
}

int mrc_ctl_query_device_ex(ibv_context* device, mrc_context*, mrc_ctl_device_attr* attr,
                            int* supported)
{
    if (status([&] { given(supported) = is_ours(given(device)); }) != 0)
        return -1;
    return *supported ? mrc_ctl_query_device(device, attr) : 0;
}

int mrc_ctl_query_port(mrc_context* context, uint8_t port, mrc_ctl_port_attr* attr, int mask)
{
    return status([&] {
        Controller controller(context);
        check_mask(mask, MRC_CTL_PORT_ADMIN_STATE);
        given(attr).port_admin_state = plane_at(controller, port).drained
                                           ? MRC_CTL_PORT_ADMIN_DISABLED
                                           : MRC_CTL_PORT_ADMIN_ENABLED;
    });
}

int mrc_ctl_modify_port(mrc_context* context, uint8_t port, mrc_ctl_port_attr* attr, int mask)
{
    return status([&] {
        Controller controller(context);
        check_mask(mask, MRC_CTL_PORT_ADMIN_STATE);
        const mrc::Plane plane = plane_at(controller, port);
        if (!(mask & MRC_CTL_PORT_ADMIN_STATE))
            return;
        const auto state = static_cast<unsigned>(given(attr).port_admin_state);
        require(state <= MRC_CTL_PORT_ADMIN_ENABLED, "a port is either enabled or disabled");
        controller.set_plane_drained(plane.dev, plane.port, state == MRC_CTL_PORT_ADMIN_DISABLED);
    });
}
