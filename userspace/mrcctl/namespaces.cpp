// SPDX-License-Identifier: GPL-2.0
#include "namespaces.hpp"

#include "descriptor.hpp"
#include "interfaces/files.hpp"

#include <mrc/control.hpp>

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>

#include <algorithm>
#include <future>
#include <set>

namespace mrcctl {
namespace {

struct Place {
    std::string name;
    std::filesystem::path file;
};

/// Names come first, and then processes, oldest first.
std::vector<Place> all_places()
{
    std::vector<Place> places;
    for (const auto& entry : mrc::entries_of("/run/netns"))
        places.push_back({entry.path().filename(), entry.path()});
    std::ranges::sort(places, {}, &Place::name);
    for (const auto& entry : mrc::entries_of("/proc"))
        if (const std::string pid = entry.path().filename(); pid[0] >= '1' && pid[0] <= '9')
            places.push_back({"pid:" + pid, entry.path() / "ns/net"});
    return places;
}

/// A thread of its own enters the namespace, and so this one need not find its way back.
std::vector<mrc::Device> devices_in(const Descriptor& netns)
{
    const auto list = [&] {
        if (setns(netns.get(), CLONE_NEWNET) == 0)
            return mrc::Control().devices();
        // `ip netns` can leave a plain file behind.
        require(errno == EINVAL, "enter other network namespaces, which needs root");
        return std::vector<mrc::Device>{};
    };
    return std::async(std::launch::async, list).get();
}

} // namespace

std::vector<PlacedDevices> devices_of_all_namespaces()
{
    std::vector<PlacedDevices> all;
    std::set<ino_t> seen;
    for (const Place& place : all_places()) {
        const Descriptor netns(open(place.file.c_str(), O_RDONLY | O_CLOEXEC));
        struct stat status {};
        if (fstat(netns.get(), &status) != 0 || !seen.insert(status.st_ino).second)
            continue;
        if (auto devices = devices_in(netns); !devices.empty())
            all.push_back({place.name, std::move(devices)});
    }
    return all;
}

} // namespace mrcctl
