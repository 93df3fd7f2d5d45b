// SPDX-License-Identifier: GPL-2.0
#include "device.hpp"

#include "boundary.hpp"

#include <mrc_ioctl.h>

#include <dlfcn.h>

#include <fstream>

namespace mrc::ocp {
namespace {

template <typename Function>
void look_up(Function& function, void* library, const char* name)
{
    function = reinterpret_cast<Function>(library ? dlsym(library, name) : nullptr);
    if (!function)
        throw Error(EIO, std::string("cannot find libibverbs' ") + name);
}

Verbs look_up_verbs()
{
    void* const library = dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_NOLOAD);
    Verbs found{};
    look_up(found.create_cq, library, "ibv_create_cq");
    look_up(found.destroy_cq, library, "ibv_destroy_cq");
    look_up(found.create_qp, library, "ibv_create_qp");
    look_up(found.destroy_qp, library, "ibv_destroy_qp");
    look_up(found.modify_qp, library, "ibv_modify_qp");
    look_up(found.query_qp, library, "ibv_query_qp");
    return found;
}

void store(std::uint32_t* place, std::uint32_t value)
{
    if (place)
        *place = value;
}

} // namespace

const Verbs& verbs()
{
    static const Verbs functions = look_up_verbs();
    return functions;
}

bool is_ours(const ibv_context& context)
{
    std::ifstream file(std::string(context.device->ibdev_path) + "/node_desc");
    std::string description;
    return std::getline(file, description) && description == MRC_NODE_DESCRIPTION;
}

void Device::remember(const void* queue)
{
    const std::lock_guard lock(mutex_);
    queues_.insert(queue);
}

void Device::forget(const void* queue)
{
    const std::lock_guard lock(mutex_);
    queues_.erase(queue);
}

bool Device::knows(const void* queue)
{
    const std::lock_guard lock(mutex_);
    return queues_.contains(queue);
}

const mrc_ctl_cc_nscc_cfg* Device::keep(std::uint64_t id, const mrc_ctl_cc_nscc_cfg& config)
{
    const std::lock_guard lock(mutex_);
    return &(configs_[id] = config);
}

} // namespace mrc::ocp

using namespace mrc::ocp;

void mrc_query_version(uint32_t* current, uint32_t* oldest, uint32_t* vendor_current,
                       uint32_t* vendor_oldest)
{
    store(current, MRC_API_CURRENT_VERSION);
    store(oldest, MRC_API_LAST_SUPPORTED_VERSION);
    store(vendor_current, MRC_VENDOR_API_CURRENT_VERSION);
    store(vendor_oldest, MRC_VENDOR_API_LAST_SUPPORTED_VERSION);
}

void mrc_ctl_query_version(uint32_t* current, uint32_t* oldest, uint32_t* vendor_current,
                           uint32_t* vendor_oldest)
{
    store(current, MRC_CTL_API_CURRENT_VERSION);
    store(oldest, MRC_CTL_API_LAST_SUPPORTED_VERSION);
    store(vendor_current, MRC_CTL_VENDOR_API_CURRENT_VERSION);
    store(vendor_oldest, MRC_CTL_VENDOR_API_LAST_SUPPORTED_VERSION);
}

int mrc_query_device(ibv_context* device, mrc_device_attr* attr, int* supported)
{
    return status([&] {
        given(supported) = is_ours(given(device));
        if (!*supported)
            return;
        given(attr) = {
            .mrc_protocol_version = MRC_PROTOCOL_VERSION_1,
            .wimm_attr = {MRC_TERMS_MAX_IMMEDIATES, MRC_TERMS_MAX_IMMEDIATES},
            .mpr_attr = {MRC_TERMS_MAX_MPR, 1},
            .qp_attr = {INT32_MAX},
            .cap = MRC_DEVICE_CAP_TRIM_NACK | MRC_DEVICE_CAP_DYNAMIC_MPR | MRC_DEVICE_CAP_SVC_TIME,
        };
    });
}

int mrc_query_device_ex(ibv_context* device, mrc_context*, mrc_device_attr* attr, int* supported)
{
    return mrc_query_device(device, attr, supported);
}

mrc_context* mrc_create_context(ibv_context* device, mrc_context_attr* attr)
{
    return or_null([&] {
        const mrc_context_attr used = attr ? *attr : mrc_context_attr{};
        const auto is_known = [](uint32_t version, uint32_t current) {
            return version <= current || version == MRC_API_VER_LATEST;
        };
        if (!is_ours(given(device)))
            throw mrc::Error(ENOTSUP, "that is not an mrc device");
        require(is_known(used.mrc_api_version_used, MRC_API_CURRENT_VERSION) &&
                    is_known(used.mrc_vendor_api_version_used, MRC_VENDOR_API_CURRENT_VERSION),
                "the program wants a newer version of the API");
        const auto shared = std::make_shared<Device>(*device);
        return new mrc_context{shared, used.mrc_api_version_used};
    });
}

int mrc_destroy_context(mrc_context* context)
{
    return status([&] { delete &given(context); });
}
