// SPDX-License-Identifier: GPL-2.0
// Asynchronous events: those of verbs, about our own objects.
#include "boundary.hpp"
#include "cq.hpp"
#include "qp.hpp"

using namespace mrc::ocp;

namespace {

enum class Subject { cq, qp, device, other };

Subject subject_of(ibv_event_type type)
{
    switch (type) {
    case IBV_EVENT_CQ_ERR:
        return Subject::cq;
    case IBV_EVENT_QP_FATAL:
    case IBV_EVENT_QP_REQ_ERR:
    case IBV_EVENT_QP_ACCESS_ERR:
    case IBV_EVENT_COMM_EST:
    case IBV_EVENT_SQ_DRAINED:
    case IBV_EVENT_PATH_MIG:
    case IBV_EVENT_PATH_MIG_ERR:
    case IBV_EVENT_QP_LAST_WQE_REACHED:
        return Subject::qp;
    case IBV_EVENT_SRQ_ERR:
    case IBV_EVENT_SRQ_LIMIT_REACHED:
    case IBV_EVENT_WQ_FATAL:
        return Subject::other;
    default:
        return Subject::device;
    }
}

/// Returns false if the event is about somebody else's object.
bool translate(Device& device, const ibv_async_event& from, mrc_async_event& event)
{
    event.event_type = from.event_type;
    switch (subject_of(from.event_type)) {
    case Subject::cq:
        event.element.cq = static_cast<mrc_cq*>(from.element.cq->cq_context);
        return device.knows(event.element.cq);
    case Subject::qp:
        event.element.qp = static_cast<mrc_qp*>(from.element.qp->qp_context);
        return device.knows(event.element.qp);
    case Subject::device:
        event.element.port_num = from.element.port_num;
        return true;
    default:
        return false;
    }
}

} // namespace

int mrc_get_async_event(mrc_context* mrc_ctx, mrc_async_event* event)
{
    return status([&] {
        Device& device = *given(mrc_ctx).device;
        mrc_async_event& result = given(event);
        for (ibv_async_event from{};; ibv_ack_async_event(&from)) {
            check(ibv_get_async_event(device.context(), &from), "ibv_get_async_event");
            if (translate(device, from, result))
                return;
        }
    });
}

void mrc_ack_async_event(mrc_async_event* event)
{
    if (!event)
        return;
    ibv_async_event original{.element = {}, .event_type = event->event_type};
    if (subject_of(event->event_type) == Subject::cq)
        original.element.cq = event->element.cq->verbs;
    else if (subject_of(event->event_type) == Subject::qp)
        original.element.qp = event->element.qp->verbs;
    else
        return;
    ibv_ack_async_event(&original);
}
