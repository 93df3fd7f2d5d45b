// SPDX-License-Identifier: GPL-2.0
// A route template prints as it was read, and the library and the module agree on what it means.
#include "fuzz.hpp"

#include <mrc/error.hpp>
#include <mrc/path_template.hpp>

#include "proto.hpp"

#include <algorithm>
#include <bit>

namespace {

struct Case {
    mrc::PathTemplate paths;
    mrc::Ipv6 peer;
    uint16_t uplinks;
    uint16_t plane;
};

mrc_address to_module(const mrc::Ipv6& address)
{
    return std::bit_cast<mrc_address>(address);
}

void compare_with_module(const Case& given)
{
    const mrc::PathTemplate& paths = given.paths;
    const uint32_t plane = given.plane % MRC_MAX_PLANES;
    const uint32_t uplinks = 1 + given.uplinks % MRC_MAX_UPLINKS;
    const mrc_usid_template usid{to_module(paths.base), to_module(paths.plane_mask),
                                 to_module(paths.uplink_mask), to_module(paths.host_mask), uplinks};
    const mrc_usid_template no_srh{};
    const bool valid = mrc_usid_check(&usid, &no_srh, plane) == MRC_USID_VALID;
    try {
        paths.check(plane, uplinks);
    } catch (const mrc::InvalidInput&) {
        require(!valid, "the library refuses only what the module does");
        return;
    }
    require(valid, "the module refuses only what the library does");

    mrc_address filled = usid.base;
    const mrc_address peer = to_module(given.peer);
    mrc_usid_fill_number(&filled, mrc_usid_fields_of(&usid.plane_mask), plane);
    mrc_usid_fill_number(&filled, mrc_usid_fields_of(&usid.uplink_mask), uplinks - 1);
    mrc_usid_fill(&filled, &usid.host_mask, &peer);
    const mrc_address shown = to_module(paths.fill(plane, uplinks - 1, mrc::Address(given.peer)));
    require(mrc_address_equal(&filled, &shown), "both fill a template in alike");
}

} // namespace

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size)
{
    // The input serves twice: as the bits of a template, and as its text.
    Case given{};
    std::copy_n(data, std::min(size, sizeof(given)), reinterpret_cast<uint8_t*>(&given));
    compare_with_module(given);
    try {
        given.paths = mrc::PathTemplate::parse({reinterpret_cast<const char*>(data), size});
    } catch (const mrc::InvalidInput&) {
        return 0;
    }
    require(mrc::PathTemplate::parse(to_string(given.paths)) == given.paths,
            "a template reads back the same");
    given.uplinks = size;
    given.plane = size;
    given.peer.fill(data[0]);
    compare_with_module(given);
    return 0;
}
