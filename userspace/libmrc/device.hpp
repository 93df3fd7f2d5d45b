// SPDX-License-Identifier: GPL-2.0
// An open mrc device, which a context and everything made from it share.
#pragma once

#include <mrc_ctl.h>

#include <map>
#include <memory>
#include <mutex>
#include <set>

namespace mrc::ocp {

/// libibverbs' own functions. A preloaded shim that puts verbs on top of this library replaces
/// them, and calling them by name would lead back into it.
struct Verbs {
    decltype(&ibv_create_cq) create_cq;
    decltype(&ibv_destroy_cq) destroy_cq;
    decltype(&ibv_create_qp) create_qp;
    decltype(&ibv_destroy_qp) destroy_qp;
    decltype(&ibv_modify_qp) modify_qp;
    decltype(&ibv_query_qp) query_qp;
};

const Verbs& verbs();

/// It only reads sysfs.
bool is_ours(const ibv_context& context);

class Device {
public:
    explicit Device(ibv_context& context) : context_(&context), ops_(context.ops) {}

    [[nodiscard]] ibv_context* context() const { return context_; }
    /// The provider's, as they were before any shim could change them.
    [[nodiscard]] const ibv_context_ops& ops() const { return ops_; }

    // Our queues, each of which is the user context of its verbs object. Others share the device.
    void remember(const void* queue);
    void forget(const void* queue);
    [[nodiscard]] bool knows(const void* queue);

    /// Gives a queried configuration a lasting place.
    const mrc_ctl_cc_nscc_cfg* keep(std::uint64_t id, const mrc_ctl_cc_nscc_cfg& config);

private:
    ibv_context* context_;
    ibv_context_ops ops_;
    std::mutex mutex_;
    std::set<const void*> queues_;
    std::map<std::uint64_t, mrc_ctl_cc_nscc_cfg> configs_;
};

} // namespace mrc::ocp

/// Programs destroy things in any order, so nothing depends on this once it has been made.
struct mrc_context {
    std::shared_ptr<mrc::ocp::Device> device;
    std::uint32_t version = 0; ///< of the API, as the program stated it
};
