// SPDX-License-Identifier: GPL-2.0
// What the controller's calls share: the way to the module, and its values in the API's terms.
#pragma once

#include "device.hpp"

#include <mrc/control.hpp>

namespace mrc::ocp {

constexpr const char* nscc_name = "uet-1.0-nscc";

/// A connection for one call, so that threads share nothing. Throws EPERM without the privilege.
class Controller : public Control {
public:
    explicit Controller(const ibv_context& context);
    explicit Controller(const mrc_context* context);

    /// The device's netdev.
    [[nodiscard]] const std::string& dev() const { return dev_; }

private:
    std::string dev_;
};

mrc_ctl_ev to_api(const Ev& ev);
mrc_ctl_ev_state to_api(EvState state);
Ev from_api(const mrc_ctl_ev& ev);
EvState from_api(mrc_ctl_ev_state state);
ProfileMode from_api(mrc_ctl_ev_fmt_mode mode);

} // namespace mrc::ocp
