// SPDX-License-Identifier: GPL-2.0
#include "address.hpp"

#include <catch.hpp>
#include <set>

namespace {

// fcbb:bb00:p001:p8uu:p002:pchh::
mrc_usid_template route()
{
    return {.base = address("fcbb:bb00:1:800:2:c00::"),
            .plane_mask = address("0:0:f000:f000:f000:f000::"),
            .uplink_mask = address("0:0:0:ff::"),
            .host_mask = address("0:0:0:0:0:ff::"),
            .uplinks = 4};
}

} // namespace

TEST_CASE("a template's fields are filled from the low bits of their values")
{
    const mrc_usid_template usid = route();
    const mrc_address peer = address("fd00:0:0:2::1207");
    mrc_address filled = usid.base;
    mrc_usid_fill_number(&filled, mrc_usid_fields_of(&usid.plane_mask), 3);
    mrc_usid_fill_number(&filled, mrc_usid_fields_of(&usid.uplink_mask), 2);
    mrc_usid_fill(&filled, &usid.host_mask, &peer);
    CHECK(text_of(filled) == "fcbb:bb00:3001:3802:3002:3c07::");
}

TEST_CASE("a field may lie across the middle of the address")
{
    const mrc_address mask = address("0:0:0:1f:f000::ff80");
    mrc_address filled{};
    mrc_usid_fill_number(&filled, mrc_usid_fields_of(&mask), 0x1a5);
    CHECK(text_of(filled) == text_of(address("0:0:0:1a:5000::d280")));
}

TEST_CASE("a number is repeated in each field, and an address is shared out among them")
{
    const mrc_address mask = address("::7:e");
    mrc_address repeated{};
    mrc_usid_fill_number(&repeated, mrc_usid_fields_of(&mask), 0b101);
    CHECK(text_of(repeated) == text_of(address("::5:a")));

    const mrc_address peer = address("fd00::35");
    mrc_address shared{};
    mrc_usid_fill(&shared, &mask, &peer);
    CHECK(text_of(shared) == text_of(address("::6:a")));
}

TEST_CASE("a template is checked")
{
    mrc_usid_template usid = route();
    mrc_usid_template srh{};
    usid.uplinks = 256;
    CHECK(mrc_usid_check(&usid, &srh, 15) == MRC_USID_VALID);

    SECTION("too many uplinks")
    {
        usid.uplinks = 257;
        CHECK(mrc_usid_check(&usid, &srh, 7) == MRC_USID_UPLINK_FIELD_NARROW);
    }
    SECTION("no uplink field")
    {
        usid.uplink_mask = {};
        CHECK(mrc_usid_check(&usid, &srh, 7) == MRC_USID_UPLINK_FIELD_NARROW);
    }
    SECTION("the uplink field in the SRH")
    {
        std::swap(usid, srh);
        usid.uplinks = srh.uplinks;
        CHECK(mrc_usid_check(&usid, &srh, 7) == MRC_USID_VALID);
        srh.host_mask = srh.uplink_mask;
        CHECK(mrc_usid_check(&usid, &srh, 7) == MRC_USID_MASKS_OVERLAP);
    }
    SECTION("one plane field too narrow")
    {
        usid.plane_mask = address("0:0:f000:3000::");
        CHECK(mrc_usid_check(&usid, &srh, 3) == MRC_USID_VALID);
        CHECK(mrc_usid_check(&usid, &srh, 4) == MRC_USID_PLANE_FIELD_NARROW);
    }
    SECTION("overlapping fields")
    {
        usid.host_mask = address("0:0:0:1::");
        CHECK(mrc_usid_check(&usid, &srh, 7) == MRC_USID_MASKS_OVERLAP);
    }
    SECTION("a base with bits in a field")
    {
        usid.base = address("fcbb:bb00:1:801::");
        CHECK(mrc_usid_check(&usid, &srh, 7) == MRC_USID_BASE_IN_MASK);
    }
    SECTION("no plane field")
    {
        usid.plane_mask = {};
        CHECK(mrc_usid_check(&usid, &srh, 15) == MRC_USID_VALID);
    }
}

TEST_CASE("a pair of nodes meets every uplink once before any twice, in an order of its own")
{
    const u32 uplinks = GENERATE(1, 2, 6, 30, 64, 255, 256);
    std::set<u32> strides;
    for (u32 pair = 0; pair < 40; pair++) {
        const u32 salt = pair * 0x9e3779b1;
        const u32 stride = mrc_uplink_stride(salt, uplinks);
        std::set<u32> met;
        for (unsigned slot = 0; slot < uplinks; slot++) {
            met.insert(mrc_uplink_of(salt, stride, slot, uplinks));
        }
        REQUIRE(met.size() == uplinks);
        strides.insert(stride);
    }
    CHECK(strides.size() > uplinks / 16);
}
