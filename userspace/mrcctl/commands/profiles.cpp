// SPDX-License-Identifier: GPL-2.0
// The commands for the profiles of OCP queue pairs.
#include "commands.hpp"

#include "json_view.hpp"
#include "text/profiles.hpp"
#include "text/syntax.hpp"
#include "text_view.hpp"

#include <fmt/core.h>

namespace mrcctl {
namespace {

using mrc::Control;
using namespace mrc::text;

std::string profile_show(Arguments& arguments, Invocation& call)
{
    const auto dev = read_device_filter(arguments);
    const auto profiles = Control().profiles(dev);
    return call.json ? to_json(profiles) : to_table(profiles).render(false);
}

[[noreturn]] void reject_missing(const mrc::ProfileKey& key)
{
    throw mrc::Error(ENOENT,
                     fmt::format("there is no profile {}: see 'mrcctl profile'", key_words(key)));
}

std::string profile_evs(Arguments& arguments, Invocation& call)
{
    const auto dev = arguments.next("the device");
    const mrc::ProfileKey key{mrc::ProfileKind::ev,
                              parse_profile_id(arguments.next("the profile's id"))};
    arguments.expect_end();
    const auto profile = Control().profile(dev, key);
    if (!profile)
        reject_missing(key);
    return call.json ? to_json(profile->evs) : to_table(profile->evs).render(false);
}

std::string profile_del(Arguments& arguments, Invocation&)
{
    const auto dev = arguments.next("the device");
    const auto key = read_profile_key(arguments);
    arguments.expect_end();
    Control control;
    if (!control.profile(dev, key))
        reject_missing(key);
    control.delete_profile(dev, key);
    return {};
}

} // namespace

Object profile_object()
{
    return {"profile",
            {
                {.name = "show",
                 .run = profile_show,
                 .summary = "List the EV formats, EV profiles and CC profiles of the OCP API"},
                {.name = "evs",
                 .run = profile_evs,
                 .synopsis = "DEV ID",
                 .summary = "List the EVs of an EV profile, and their states",
                 .example = "mrc0 7"},
                {.name = "del",
                 .run = profile_del,
                 .synopsis = "DEV format|ev|cc ID",
                 .summary = "Remove a profile that nothing uses",
                 .example = "mrc0 ev 7"},
            }};
}

} // namespace mrcctl
