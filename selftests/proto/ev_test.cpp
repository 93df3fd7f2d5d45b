// SPDX-License-Identifier: GPL-2.0
#include "address.hpp"

#include <catch.hpp>

#include <array>
#include <set>

namespace {

using Value = std::array<u8, MRC_EV_BYTES>;

mrc_envelope on_the_wire(const Value& value, const mrc_ev_fields& fields,
                         const mrc_ev_places& places, mrc_profile_mode mode)
{
    REQUIRE((mrc_ev_places_fit(&places, mode) && mrc_ev_fields_valid(&fields) &&
             mrc_ev_fields_fit(&fields, &places)));
    Value expanded{};
    mrc_envelope envelope{};
    mrc_ev_expand(expanded.data(), value.data(), &fields, &places);
    mrc_ev_apply(&envelope, expanded.data(), mode);
    return envelope;
}

} // namespace

TEST_CASE("an EV's bits fill the fields' masks, and each field lies low in its place")
{
    const mrc_envelope envelope = on_the_wire(
        {0xb6, 0xd9}, {{{12, 0xc00, 0, 0, 0xf3}, {5, 0, 0, 0, 0x1f}, {12, 0x7ff, 0, 0, 0x1f}}, 3},
        {{12, 8, 12}, 3}, MRC_MODE_STRUCTURED);
    CHECK(mrc_envelope_entropy(&envelope) == 0xcb1167f9);
}

TEST_CASE("an SRv6 EV has an SRH only if its second half is not zero")
{
    const auto wire = [](const Value& value) {
        return on_the_wire(value, {}, {{128, 128}, 2}, MRC_MODE_SRV6);
    };
    Value value{0xfc, 0xbb};
    CHECK((text_of(wire(value).outer_dest) == "fcbb::" && !wire(value).has_srh));
    value[16] = 0xfc;
    CHECK((text_of(wire(value).srh_entry) == "fc00::" && wire(value).segments_left == 1));
    value[17] = 0xbb;
    CHECK((wire(value).has_srh && wire(value).segments_left == 0));
}

TEST_CASE("generated EVs use every combination once, and vary every field from the start")
{
    const mrc_ev_fields fields{
        {{8, 0, 1, 4, 0xff}, {8, 7, 0, 0, 0}, {8, 0, 10, 15, 0xff}, {8, 0, 0, 1, 0xff}}, 4};
    std::set<Value> values;
    for (u32 number = 0; number < 4 * 6 * 2; number++) {
        Value value{};
        mrc_ev_generate(value.data(), &fields, number, 77);
        REQUIRE((value[0] >= 1 && value[0] <= 4 && value[1] >= 10 && value[1] <= 15));
        REQUIRE(mrc_ev_in_range(value.data(), &fields));
        if (number == 1)
            for (const int field : {0, 1, 2})
                CHECK(value[field] != (*values.begin())[field]);
        values.insert(value);
    }
    CHECK(values.size() == 4 * 6 * 2);

    CHECK(!mrc_ev_in_range(Value{5, 10, 0}.data(), &fields));
    CHECK(!mrc_ev_in_range(Value{1, 10, 0, 1}.data(), &fields));
}

TEST_CASE("a few generated EVs span their field's range, and differ with the salt")
{
    const u8 width = GENERATE(8, 32);
    const u32 most = U32_MAX >> (32 - width);
    const mrc_ev_fields fields{{{width, 0, 0, most, most}}, 1};
    std::set<int> eighths;
    for (u32 number = 0; number < 16; number++) {
        Value value{};
        Value other{};
        mrc_ev_generate(value.data(), &fields, number, 1);
        mrc_ev_generate(other.data(), &fields, number, 2);
        CHECK(value != other);
        eighths.insert(value[0] / 32);
    }
    CHECK(eighths.size() == 8);
}

TEST_CASE("a field's numbers must agree")
{
    for (const mrc_ev_field& field : std::initializer_list<mrc_ev_field>{{0, 0, 0, 0, 0},
                                                                         {33, 0, 0, 0, 0},
                                                                         {4, 16, 0, 0, 0},
                                                                         {4, 0, 0, 0, 16},
                                                                         {4, 0, 0, 4, 5},
                                                                         {4, 0, 2, 1, 5}}) {
        const mrc_ev_fields fields{{field}, 1};
        CHECK_FALSE(mrc_ev_fields_valid(&fields));
    }
}
