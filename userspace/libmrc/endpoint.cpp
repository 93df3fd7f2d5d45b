// SPDX-License-Identifier: GPL-2.0
// Batches of EV probes and Port Status Updates.
#include "boundary.hpp"
#include "controller.hpp"

#include <algorithm>
#include <bit>

using namespace mrc::ocp;

namespace {

constexpr unsigned max_dscp = 63;
constexpr unsigned max_port = 16;

using Batches = std::map<mrc::Address, std::vector<mrc::Probe>>;

/// By their time of arrival.
using Responses = std::multimap<uint64_t, mrc_ctl_ep_rsp>;

mrc::Address address_of(const ibv_gid& gid)
{
    return mrc::Address::from_ipv6(std::bit_cast<mrc::Ipv6>(gid.raw));
}

mrc::Probe probe_for(const mrc_ctl_ep_req& request, mrc_ctl_ep_op_type operation)
{
    const mrc::Ev ev = from_api(request.req_ev);
    require(ev.port >= 1 && ev.port <= max_port, "a request's port is from 1 to 16");
    mrc::Probe probe{.plane = ev.port - 1U,
                     .peer = address_of(request.dgid),
                     .id = request.req_id,
                     .format = from_api(request.ev_fmt_mode),
                     .ev = ev.value};
    // On the wire the first port is bit 0.
    if (operation == MRC_CTL_EP_OP_PORT_STATUS_UPDATE)
        probe.port_mask = request.op.port_status_update.port_status >> 1;
    return probe;
}

Batches by_source(std::span<const mrc_ctl_ep_req> requests, mrc_ctl_ep_op_type operation)
{
    require(static_cast<unsigned>(operation) <= MRC_CTL_EP_OP_PORT_STATUS_UPDATE,
            "the operation is unknown");
    Batches batches;
    std::set<uint16_t> ids;
    for (const mrc_ctl_ep_req& request : requests) {
        require(ids.insert(request.req_id).second, "two requests have the same id");
        batches[address_of(request.sgid)].push_back(probe_for(request, operation));
    }
    return batches;
}

void send(Controller& controller, const Batches::value_type& batch, uint8_t dscp,
          uint32_t timeout_ns, Responses& responses)
{
    const auto& [local, probes] = batch;
    const auto wait = std::chrono::microseconds(timeout_ns / 1000 + 1);
    std::vector<mrc::ProbeOutcome> outcomes;
    try {
        outcomes = controller.probe(controller.dev(), local, local, probes, wait, dscp);
    } catch (const mrc::Error& error) {
        throw error.code() == EADDRNOTAVAIL ? mrc::Error(EINVAL, error.what()) : error;
    }
    for (std::size_t index = 0; index < probes.size(); ++index)
        if (const mrc::ProbeOutcome& outcome = outcomes[index]; outcome.rtt_ns)
            responses.emplace(outcome.sent_ns + *outcome.rtt_ns,
                              mrc_ctl_ep_rsp{.req_id = probes[index].id.value_or(0),
                                             .port = static_cast<uint8_t>(outcome.plane + 1),
                                             .rtt = static_cast<unsigned>(*outcome.rtt_ns),
                                             .adj_svc_time = 0});
}

} // namespace

int mrc_ctl_ep_batch_send_wait(mrc_context* context, uint8_t dscp, mrc_ctl_ep_op_type operation,
                               mrc_ctl_ep_req* requests, int count, uint32_t timeout_ns,
                               mrc_ctl_ep_rsp* responses, int* response_count)
{
    return status([&] {
        Controller controller(context);
        const std::span room = given(responses, count);
        int& stored = given(response_count) = 0;
        require(dscp <= max_dscp, "a DSCP is from 0 to 63");

        Responses arrived;
        for (const auto& batch : by_source(given(requests, count), operation))
            send(controller, batch, dscp, timeout_ns, arrived);
        for (const auto& [time, response] : arrived)
            room[static_cast<std::size_t>(stored++)] = response;
        if (stored < count)
            throw mrc::Error(ETIMEDOUT, "some requests were not answered");
    });
}
