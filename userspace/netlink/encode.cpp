// SPDX-License-Identifier: GPL-2.0
#include "encode.hpp"

#include <mrc_profile.h>

#include <algorithm>

namespace mrc::netlink {
namespace {

mrc_ev encode(const Ev& ev)
{
    mrc_ev encoded{};
    std::copy(ev.value.begin(), ev.value.end(), encoded.value);
    encoded.port = ev.port;
    encoded.state = static_cast<std::uint8_t>(ev.state);
    return encoded;
}

} // namespace

void put(Request& request, int type, const std::string& text)
{
    request.put_string(type, text);
}

void put(Request& request, int type, const Address& address)
{
    request.put_bytes(type, address.bytes());
}

void put(Request& request, int type, const Prefix& prefix)
{
    put(request, type, prefix.address);
    put(request, type + 1, prefix.length);
}

void put(Request& request, int type, const PathTemplate& paths)
{
    for (const Ipv6& part : {paths.base, paths.plane_mask, paths.uplink_mask, paths.host_mask})
        put(request, type++, part);
}

void put(Request& request, int type, const CpuSet& cpus)
{
    // The module would take an empty mask for the default.
    if (cpus.numbers.empty())
        throw InvalidInput("the list of CPUs is empty");
    put(request, type, cpus.mask());
}

void put(Request& request, int type, const Probe& probe)
{
    request.put_nest(type, [&] {
        put(request, MRC_A_PLANE_INDEX, probe.plane);
        put(request, MRC_A_PATH_SLOT, probe.slot);
        put(request, MRC_A_PATH_SRV6, probe.srv6);
        if (probe.full_size)
            request.put_bytes(MRC_A_PROBE_FULL_SIZE, {});
        if (probe.peer)
            put(request, MRC_A_PEER_ADDRESS, probe.peer->as_ipv6());
        put(request, MRC_A_PROBE_ID, probe.id);
        put(request, MRC_A_PROFILE_MODE, probe.format);
        if (probe.format)
            put(request, MRC_A_EV, encode({probe.ev}));
        put(request, MRC_A_PROBE_PORT_MASK, probe.port_mask);
    });
}

void put(Request& request, const ProfileKey& key)
{
    put(request, MRC_A_PROFILE_KIND, key.kind);
    put(request, MRC_A_PROFILE_ID, key.id);
}

void put(Request& request, const ProfileChange& change)
{
    const ProfileSettings& settings = change.settings;
    put(request, MRC_A_PROFILE_EXPECTED_STATE, change.expected);
    put(request, MRC_A_PROFILE_STATE, settings.state);
    put(request, MRC_A_PROFILE_MODE, settings.mode);
    put(request, MRC_A_PROFILE_WIDTHS, settings.widths);
    put(request, MRC_A_PROFILE_CC, settings.cc);
    put(request, MRC_A_PROFILE_FORMAT_ID, settings.format_id);
    put(request, MRC_A_PROFILE_EV_COUNT, settings.count);
    put(request, MRC_A_PROFILE_MIN_ACTIVE, settings.min_active);
    put(request, MRC_A_PROFILE_EVENTS, settings.events);
    put(request, MRC_A_PROFILE_FIELDS, settings.fields);

    if (change.edits.size() > MRC_MAX_EVS)
        throw Error(E2BIG, "a profile holds at most 256 EVs");
    std::vector<mrc_ev_edit> edits;
    edits.reserve(change.edits.size());
    for (const EvEdit& edit : change.edits)
        edits.push_back({encode(edit.from), encode(edit.to),
                         (edit.replace ? MRC_EDIT_REPLACE : 0U) |
                             (edit.all_copies ? MRC_EDIT_ALL_COPIES : 0U)});
    if (!edits.empty())
        put(request, MRC_A_PROFILE_EDITS, edits);
}

} // namespace mrc::netlink
