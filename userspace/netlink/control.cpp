// SPDX-License-Identifier: GPL-2.0
#include "decode.hpp"
#include "encode.hpp"
#include "limits.hpp"
#include "socket.hpp"

#include <mrc/control.hpp>
#include <mrc_netlink.h>

#include <net/if.h>
#include <unistd.h>

namespace mrc {
namespace {

using netlink::decode;
using netlink::Request;

constexpr int max_dump_attempts = 10;

Request device_request(mrc_command command, const DeviceFilter& dev)
{
    Request request(command);
    if (dev)
        request.put_string(MRC_A_DEV_NAME, checked_name(*dev));
    return request;
}

Request settings_request(mrc_command command, const std::string& dev, const Settings& settings)
{
    Request request = device_request(command, dev);
    put_fields(request, settings);
    return request;
}

Request plane_request(mrc_command command, const std::string& dev, const std::string& port)
{
    Request request = device_request(command, dev);
    request.put_string(MRC_A_PORT_NAME, checked_name(port));
    return request;
}

/// For an object whose table has its device too.
template <typename Object>
Request object_request(mrc_command command, const Object& object)
{
    checked_name(object.dev);
    Request request(command);
    put_fields(request, object);
    return request;
}

Request peer_request(mrc_command command, const std::string& dev, const Address& local,
                     const Address& peer)
{
    Request request = device_request(command, dev);
    put(request, MRC_A_LOCAL_ADDRESS, local);
    put(request, MRC_A_PEER_ADDRESS, peer);
    return request;
}

template <typename Object>
std::vector<Object> list(netlink::Socket& socket, const Request& request)
{
    for (int attempt = 0; attempt < max_dump_attempts; ++attempt) {
        std::vector<Object> objects;
        if (socket.dump(request,
                        [&](const auto& message) { objects.push_back(decode<Object>(message)); }))
            return objects;
    }
    throw Error(EAGAIN, "the list kept changing while it was read: try again");
}

} // namespace

void load_module()
{
    // The kernel looks for a module when it is asked for an interface that does not exist.
    if (access("/sys/module/" MRC_GENL_NAME "/initstate", F_OK) != 0)
        if_nametoindex(MRC_GENL_NAME);
}

Control::Control() : socket_(std::make_unique<netlink::Socket>()) {}
Control::Control(Control&&) noexcept = default;
Control& Control::operator=(Control&&) noexcept = default;
Control::~Control() = default;

void Control::add_device(const std::string& dev, const Settings& settings)
{
    socket_->change(settings_request(MRC_CMD_DEV_NEW, dev, settings));
}

void Control::set_device(const std::string& dev, const Settings& settings)
{
    socket_->change(settings_request(MRC_CMD_DEV_SET, dev, settings));
}

void Control::delete_device(const std::string& dev)
{
    socket_->change(device_request(MRC_CMD_DEV_DEL, dev));
}

void Control::add_plane(const std::string& dev, const std::string& port,
                        const PlaneOptions& options)
{
    Request request = plane_request(MRC_CMD_PLANE_NEW, dev, port);
    put(request, MRC_A_PLANE_INDEX, options.index);
    put(request, MRC_A_PLANE_VIA, options.via);
    put(request, MRC_A_PLANE_CPUS, options.cpus);
    socket_->change(request);
}

void Control::set_plane_drained(const std::string& dev, const std::string& port, bool drained)
{
    socket_->change(
        plane_request(MRC_CMD_PLANE_SET, dev, port).put_u8(MRC_A_PLANE_DRAINED, drained));
}

void Control::set_plane_cpus(const std::string& dev, const std::string& port,
                             const std::optional<CpuSet>& cpus)
{
    Request request = plane_request(MRC_CMD_PLANE_SET, dev, port);
    if (cpus)
        put(request, MRC_A_PLANE_CPUS, *cpus);
    else
        request.put_bytes(MRC_A_PLANE_CPUS, {});
    socket_->change(request);
}

void Control::delete_plane(const std::string& dev, const std::string& port)
{
    socket_->change(plane_request(MRC_CMD_PLANE_DEL, dev, port));
}

void Control::add_route(const Route& route)
{
    socket_->change(object_request(MRC_CMD_ROUTE_NEW, route));
}

void Control::delete_route(const std::string& dev, const Prefix& prefix)
{
    Request request = device_request(MRC_CMD_ROUTE_DEL, dev);
    put(request, MRC_A_ROUTE_PREFIX, prefix);
    socket_->change(request);
}

std::vector<Device> Control::devices(const DeviceFilter& dev)
{
    return list<Device>(*socket_, device_request(MRC_CMD_DEV_GET, dev));
}

std::vector<Plane> Control::planes(const DeviceFilter& dev)
{
    return list<Plane>(*socket_, device_request(MRC_CMD_PLANE_GET, dev));
}

std::vector<Route> Control::routes(const DeviceFilter& dev)
{
    return list<Route>(*socket_, device_request(MRC_CMD_ROUTE_GET, dev));
}

std::vector<Path> Control::paths(const DeviceFilter& dev)
{
    return list<Path>(*socket_, device_request(MRC_CMD_PATH_GET, dev));
}

std::vector<QueuePair> Control::queue_pairs(const DeviceFilter& dev)
{
    return list<QueuePair>(*socket_, device_request(MRC_CMD_QP_GET, dev));
}

void Control::deny(const Denial& denial)
{
    socket_->change(object_request(MRC_CMD_DENIAL_NEW, denial));
}

void Control::allow(const Denial& denial)
{
    socket_->change(object_request(MRC_CMD_DENIAL_DEL, denial));
}

std::vector<Denial> Control::denials(const DeviceFilter& dev)
{
    return list<Denial>(*socket_, device_request(MRC_CMD_DENIAL_GET, dev));
}

void Control::change_profile(const std::string& dev, const ProfileKey& key,
                             const ProfileChange& change)
{
    Request request = device_request(MRC_CMD_PROFILE_SET, dev);
    put(request, key);
    put(request, change);
    socket_->change(request);
}

void Control::delete_profile(const std::string& dev, const ProfileKey& key)
{
    if (const auto found = profile(dev, key);
        found && found->settings.state == ProfileState::online)
        change_profile(dev, key, {.settings = {.state = ProfileState::offline}});
    change_profile(dev, key, {.settings = {.state = ProfileState::init}});
}

std::vector<Profile> Control::profiles(const DeviceFilter& dev)
{
    return netlink::join_profile_parts(
        list<Profile>(*socket_, device_request(MRC_CMD_PROFILE_GET, dev)));
}

std::optional<Profile> Control::profile(const std::string& dev, const ProfileKey& key)
{
    Request request = device_request(MRC_CMD_PROFILE_GET, dev);
    put(request, key);
    const auto found = netlink::join_profile_parts(list<Profile>(*socket_, request));
    return found.empty() ? std::nullopt : std::optional(found.front());
}

std::vector<Event> Control::events(const DeviceFilter& dev)
{
    return list<Event>(*socket_, device_request(MRC_CMD_EVENT_GET, dev));
}

std::vector<Path> Control::preview_paths(const std::string& dev, const Address& local,
                                         const Address& peer)
{
    return list<Path>(*socket_, peer_request(MRC_CMD_PATH_PREVIEW, dev, local, peer));
}

std::vector<ProbeOutcome> Control::probe(const std::string& dev, const Address& local,
                                         const Address& peer, std::span<const Probe> probes,
                                         std::chrono::microseconds wait,
                                         std::optional<std::uint32_t> dscp)
{
    if (wait.count() < 1 || wait.count() > MRC_MAX_PROBE_WAIT_US)
        throw InvalidInput("the wait for probes must be from 1us to 10s");
    std::vector<ProbeOutcome> outcomes;
    while (outcomes.size() < probes.size()) {
        const auto rest = probes.subspan(outcomes.size());
        const auto batch = rest.first(std::min<std::size_t>(rest.size(), MRC_MAX_PROBES));
        Request request = peer_request(MRC_CMD_PROBE, dev, local, peer);
        request.put_u32(MRC_A_PROBE_WAIT_US, static_cast<std::uint32_t>(wait.count()))
            .put_u32(MRC_A_DEV_DSCP_DATA, dscp);
        for (const Probe& probe : batch)
            put(request, MRC_A_PROBE, probe);

        std::vector<ProbeOutcome> answers;
        socket_->ask(request, [&](const auto& reply) { answers = netlink::decode_probes(reply); });
        if (answers.size() != batch.size())
            throw Error(EPROTO, "the kernel's reply does not account for every probe");
        outcomes.insert(outcomes.end(), answers.begin(), answers.end());
    }
    return outcomes;
}

} // namespace mrc
