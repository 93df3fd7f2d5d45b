// SPDX-License-Identifier: GPL-2.0
#include "profile_call.hpp"

#include <mrc_profile.h>

using namespace mrc::ocp;

namespace {

constexpr int last_bit = MRC_CTL_EV_FMT_PROFILE_OP;

std::vector<uint8_t> read_widths(const mrc_ctl_ev_fmt_profile_attr& attr)
{
    const auto fields = given(attr.ev_fmt_op.fmt_fields, attr.ev_fmt_op.fmt_field_count);
    if (fields.size() > MRC_MAX_EV_FIELDS)
        throw mrc::Error(E2BIG, "a format has at most 32 fields");
    std::vector<uint8_t> widths;
    for (const mrc_ctl_ev_fmt_field& field : fields)
        widths.push_back(field.width);
    return widths;
}

void describe(ProfileCall& call, mrc_ctl_ev_fmt_profile_attr& attr, int mask)
{
    const auto profile = call.read(attr);
    if (!profile)
        return;
    for (const auto mode :
         {MRC_CTL_EV_FMT_MODE_STEV, MRC_CTL_EV_FMT_MODE_SRV6, MRC_CTL_EV_FMT_MODE_UDP})
        if (from_api(mode) == profile->settings.mode)
            attr.ev_fmt_mode = mode;
    if (mask & MRC_CTL_EV_FMT_PROFILE_OP)
        store_all(profile->settings.widths.value_or(std::vector<uint8_t>{}),
                  attr.ev_fmt_op.fmt_fields, attr.ev_fmt_op.fmt_field_count,
                  [](mrc_ctl_ev_fmt_field& field, uint8_t width) { field.width = width; });
}

bool asks(const mrc_ctl_ev_fmt_profile_attr& attr, int mask, mrc_ctl_ev_fmt_op op)
{
    return (mask & MRC_CTL_EV_FMT_PROFILE_OP) && attr.ev_fmt_op.op == op;
}

} // namespace

int mrc_ctl_query_ev_fmt_profile(mrc_context* context, uint64_t id,
                                 mrc_ctl_ev_fmt_profile_attr* attr, int mask)
{
    return status([&] {
        ProfileCall call(context, {mrc::ProfileKind::format, id}, mask, last_bit);
        require(asks(given(attr), mask, MRC_CTL_EV_FMT_OP_QUERY_FIELDS) ||
                    !(mask & MRC_CTL_EV_FMT_PROFILE_OP),
                "a query cannot change the fields");
        describe(call, *attr, mask);
    });
}

int mrc_ctl_modify_ev_fmt_profile(mrc_context* context, uint64_t id,
                                  mrc_ctl_ev_fmt_profile_attr* attr, int mask)
{
    return status([&] {
        ProfileCall call(context, {mrc::ProfileKind::format, id}, mask, last_bit);
        mrc::ProfileChange change = call.begin_change(given(attr));
        const bool queries = asks(*attr, mask, MRC_CTL_EV_FMT_OP_QUERY_FIELDS);
        if (mask & MRC_CTL_EV_FMT_PROFILE_MODE)
            change.settings.mode = from_api(attr->ev_fmt_mode);
        if (asks(*attr, mask, MRC_CTL_EV_FMT_OP_MODIFY_FIELDS))
            change.settings.widths = read_widths(*attr);
        else
            require(queries || !(mask & MRC_CTL_EV_FMT_PROFILE_OP), "the operation is unknown");
        call.commit(change);
        if (queries)
            describe(call, *attr, mask);
    });
}
