// SPDX-License-Identifier: GPL-2.0
#include "decode.hpp"

#include "fields.hpp"

#include <mrc_profile.h>

#include <bit>

namespace mrc::netlink {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

static_assert(PlaneState{MRC_PLANE_UP} == PlaneState::up);
static_assert(PlaneState{MRC_PLANE_DOWN} == PlaneState::down);
static_assert(PlaneState{MRC_PLANE_DRAINED} == PlaneState::drained);
static_assert(PathState{MRC_PATH_STATE_GOOD} == PathState::good);
static_assert(PathState{MRC_PATH_STATE_SUSPECT} == PathState::suspect);
static_assert(PathState{MRC_PATH_STATE_BAD} == PathState::bad);
static_assert(PathState{MRC_PATH_STATE_DOWN} == PathState::down);
static_assert(PathState{MRC_PATH_STATE_DENIED} == PathState::denied);
static_assert(PathState{MRC_PATH_STATE_SKIPPED} == PathState::skipped);
static_assert(PathState{MRC_PATH_STATE_SPARE} == PathState::spare);
static_assert(PlaneState{MRC_PLANE_REMOVED} == PlaneState::removed);
static_assert(QpErrorCause{MRC_QP_ERROR_REQUEST} == QpErrorCause::request);
static_assert(QpErrorCause{MRC_QP_ERROR_PROTOCOL} == QpErrorCause::protocol);
static_assert(ProfileKind{MRC_PROFILE_CC} == ProfileKind::cc);
static_assert(ProfileState{MRC_PROFILE_ONLINE} == ProfileState::online);
static_assert(ProfileMode{MRC_MODE_STRUCTURED} == ProfileMode::structured);
static_assert(ProfileMode{MRC_MODE_NSCC} == ProfileMode::nscc);
static_assert(EvState{MRC_EV_DENIED} == EvState::denied);
static_assert(sizeof(EvField) == sizeof(mrc_ev_field) && sizeof(CcConfig) == sizeof(mrc_cc_config));

Ev ev_from(const mrc_ev& ev)
{
    return {std::bit_cast<EvValue>(ev.value), ev.port, EvState{ev.state}};
}

/// Fills in the rows of a table from one message.
class Reader {
public:
    explicit Reader(const Attributes& message) : message_(message) {}

    template <typename T>
    void operator()(T& member, const Field& field) const
    {
        const auto [type, presence] = field.carrier;
        if (type == MRC_A_UNSPEC || (presence != Presence::required && !message_.find(type)))
            return;
        if constexpr (std::is_same_v<T, bool>)
            member = presence == Presence::flag || message_.get<uint8_t>(type) != 0;
        else
            read(member, type);
    }

    /// A constant, or a function of other rows.
    template <typename T>
    void operator()(const T&, const Field&) const
    {
    }

private:
    template <typename T>
    void read(T& value, int type) const
    {
        value = message_.get<T>(type);
    }

    template <typename T>
    void read(std::optional<T>& value, int type) const
    {
        if (message_.find(type))
            read(value.emplace(T{}), type);
    }

    template <typename T>
    void read(std::vector<T>& values, int type) const
    {
        values = message_.get_array<T>(type);
    }

    void read(Address& address, int type) const { address = Address(message_.require(type)); }
    void read(Ev& ev, int type) const { ev = ev_from(message_.get<mrc_ev>(type)); }
    void read(QpError& error, int) const { for_each_field(error, *this); }

    void read(Prefix& prefix, int type) const
    {
        read(prefix.address, type);
        read(prefix.length, type + 1);
    }

    void read(PathTemplate& paths, int type) const
    {
        read(paths.base, type);
        for (Ipv6* mask : {&paths.plane_mask, &paths.uplink_mask, &paths.host_mask})
            *mask = message_.get_optional<Ipv6>(++type).value_or(Ipv6{});
    }

    void read(CpuSet& cpus, int type) const
    {
        cpus = CpuSet::from_mask(message_.get_array<uint32_t>(type));
    }

    void read(Counters& counters, int type) const
    {
        for (const Attributes& nest : message_.nests(type))
            counters.push_back({nest.get<std::string>(MRC_A_COUNTER_NAME),
                                nest.get<uint64_t>(MRC_A_COUNTER_VALUE)});
    }

    void read(std::vector<Ev>& evs, int type) const
    {
        for (const mrc_ev& ev : message_.get_array<mrc_ev>(type))
            evs.push_back(ev_from(ev));
    }

    /// Only chooses the kind. Its own table has the rest.
    void read(Event::Subject& subject, int type) const
    {
        // In the order of enum mrc_event_kind.
        const auto kinds =
            std::to_array<Event::Subject>({PathEvent{}, PlaneEvent{}, QpEvent{}, EvEvent{}});
        const auto kind = message_.get<uint8_t>(type);
        subject = kind < kinds.size() ? kinds.at(kind) : UnknownEvent{};
    }

    const Attributes& message_;
};

} // namespace

template <typename Object>
Object decode(const Attributes& message)
{
    Object object;
    for_each_field(object, Reader(message));
    return object;
}

template Denial decode(const Attributes&);
template Device decode(const Attributes&);
template Event decode(const Attributes&);
template Path decode(const Attributes&);
template Plane decode(const Attributes&);
template Profile decode(const Attributes&);
template QueuePair decode(const Attributes&);
template Route decode(const Attributes&);

std::vector<Profile> join_profile_parts(std::vector<Profile> parts)
{
    std::vector<Profile> profiles;
    for (Profile& part : parts) {
        if (part.settings.state)
            profiles.push_back(std::move(part));
        else if (!profiles.empty() && profiles.back().key == part.key)
            profiles.back().evs.insert(profiles.back().evs.end(), part.evs.begin(), part.evs.end());
    }
    return profiles;
}

std::vector<ProbeOutcome> decode_probes(const Attributes& message)
{
    const auto rtts_ns = message.get_array<uint32_t>(MRC_A_PROBE_RTTS);
    auto sent_ns = message.get_array<uint64_t>(MRC_A_PROBE_SENT_NS);
    auto planes = message.get_array<uint8_t>(MRC_A_PROBE_PLANES);
    sent_ns.resize(rtts_ns.size());
    planes.resize(rtts_ns.size());

    std::vector<ProbeOutcome> outcomes;
    for (const uint32_t rtt_ns : rtts_ns) {
        outcomes.push_back({.sent = rtt_ns != MRC_PROBE_NOT_SENT,
                            .sent_ns = sent_ns[outcomes.size()],
                            .plane = planes[outcomes.size()]});
        if (rtt_ns != MRC_PROBE_NOT_SENT && rtt_ns != MRC_PROBE_LOST)
            outcomes.back().rtt_ns = rtt_ns;
    }
    return outcomes;
}

} // namespace mrc::netlink
