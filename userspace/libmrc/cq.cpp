// SPDX-License-Identifier: GPL-2.0
#include "cq.hpp"

#include "boundary.hpp"
#include "controller.hpp"

#include <fcntl.h>
#include <sys/epoll.h>
#include <unistd.h>

using namespace mrc::ocp;

namespace {

/// `cq` is null for the verbs channel.
void watch(const mrc_comp_channel& channel, int operation, int fd, uint32_t events, mrc_cq* cq)
{
    epoll_event event{.events = events, .data = {.ptr = cq}};
    check(epoll_ctl(channel.epoll, operation, fd, &event), "epoll_ctl");
}

/// Null if another thread was quicker.
mrc_cq* take_completion_event(const mrc_comp_channel& channel)
{
    ibv_cq* cq = nullptr;
    void* ours = nullptr;
    if (ibv_get_cq_event(channel.verbs, &cq, &ours) != 0 && errno != EAGAIN)
        check(-1, "ibv_get_cq_event");
    return static_cast<mrc_cq*>(ours);
}

/// Null if the queue has just been destroyed.
mrc_cq* take_ev_event(mrc_comp_channel& channel, mrc_cq* cq)
{
    const std::lock_guard lock(channel.mutex);
    const auto found = channel.event_cqs.find(cq);
    if (found == channel.event_cqs.end())
        return nullptr;
    ++found->second;
    return cq;
}

mrc_cq* wait_for_event(mrc_comp_channel& channel)
{
    const int timeout = fcntl(channel.epoll, F_GETFL) & O_NONBLOCK ? 0 : -1;
    mrc_cq* cq = nullptr;
    while (!cq) {
        epoll_event event{};
        const int ready = epoll_wait(channel.epoll, &event, 1, timeout);
        if (ready <= 0)
            check(ready == 0 ? EAGAIN : -1, "epoll_wait");
        cq = event.data.ptr ? take_ev_event(channel, static_cast<mrc_cq*>(event.data.ptr))
                            : take_completion_event(channel);
    }
    return cq;
}

void leave_channel(mrc_cq& cq)
{
    mrc_comp_channel& channel = *cq.channel;
    watch(channel, EPOLL_CTL_DEL, cq.events->descriptor(), 0, &cq);
    std::unique_lock lock(channel.mutex);
    channel.acknowledged.wait(lock, [&] { return channel.event_cqs.at(&cq) == 0; });
    channel.event_cqs.erase(&cq);
}

} // namespace

mrc_comp_channel::~mrc_comp_channel()
{
    if (verbs)
        ibv_destroy_comp_channel(verbs);
    if (epoll >= 0)
        close(epoll);
}

int mrc_create_comp_channel(mrc_context* context, mrc_comp_channel** channel)
{
    return status([&] {
        mrc_comp_channel*& result = given(channel);
        auto made = std::make_unique<mrc_comp_channel>();
        made->verbs = check(ibv_create_comp_channel(given(context).device->context()),
                            "ibv_create_comp_channel");
        made->epoll = epoll_create1(EPOLL_CLOEXEC);
        check(made->epoll < 0 ? -1 : 0, "epoll_create1");
        check(fcntl(made->verbs->fd, F_SETFL, O_NONBLOCK), "fcntl");
        watch(*made, EPOLL_CTL_ADD, made->verbs->fd, EPOLLIN, nullptr);
        result = made.release();
    });
}

int mrc_get_comp_channel_fd(mrc_comp_channel* channel, int* fd)
{
    return status([&] { given(fd) = given(channel).epoll; });
}

int mrc_destroy_comp_channel(mrc_comp_channel* channel)
{
    return verbs_status([&] {
        if (!given(channel).event_cqs.empty())
            throw mrc::Error(EBUSY, "a queue of EV events still uses the channel");
        check(ibv_destroy_comp_channel(channel->verbs), "ibv_destroy_comp_channel");
        channel->verbs = nullptr;
        delete channel;
    });
}

mrc_cq* mrc_create_cq(mrc_context* context, int entries, void* cq_context,
                      mrc_comp_channel* channel, int comp_vector)
{
    return or_null([&] {
        auto cq = std::make_unique<mrc_cq>(mrc_cq{given(context).device, cq_context, channel});
        cq->verbs = check(verbs().create_cq(cq->device->context(), entries, cq.get(),
                                            channel ? channel->verbs : nullptr, comp_vector),
                          "ibv_create_cq");
        cq->device->remember(cq.get());
        return cq.release();
    });
}

mrc_cq* mrc_ctl_create_ev_event_cq(mrc_context* context, int entries, void* cq_context,
                                   mrc_comp_channel* channel, int)
{
    return or_null([&] {
        const Controller controller(context);
        require(entries > 0, "a queue needs at least one entry");
        auto cq = std::make_unique<mrc_cq>(mrc_cq{context->device, cq_context, channel});
        cq->events = std::make_unique<EvEvents>(controller.dev(), entries, context->version);
        if (channel) {
            const std::lock_guard lock(channel->mutex);
            watch(*channel, EPOLL_CTL_ADD, cq->events->descriptor(), EPOLLONESHOT, cq.get());
            channel->event_cqs.emplace(cq.get(), 0);
        }
        return cq.release();
    });
}

int mrc_poll_cq(mrc_cq* cq, int most, ibv_wc* completions)
{
    if (cq && cq->verbs && most >= 0)
        return cq->device->ops().poll_cq(cq->verbs, most, completions);
    errno = EINVAL;
    return -1;
}

int mrc_ctl_poll_ev_event(mrc_cq* cq, int most, mrc_ctl_ev_event* events)
{
    int count = 0;
    const int failure = verbs_status([&] {
        require(given(cq).events != nullptr, "that is not a queue of EV events");
        count = cq->events->take(given(events, most).data(), most);
    });
    return failure != 0 ? -failure : count;
}

int mrc_destroy_cq(mrc_cq* cq)
{
    return verbs_status([&] {
        if (given(cq).verbs)
            check(verbs().destroy_cq(cq->verbs), "ibv_destroy_cq");
        else if (cq->channel)
            leave_channel(*cq);
        cq->device->forget(cq);
        delete cq;
    });
}

int mrc_req_notify_cq(mrc_cq* cq, int solicited_only)
{
    return verbs_status([&] {
        if (given(cq).verbs)
            check(cq->device->ops().req_notify_cq(cq->verbs, solicited_only), "ibv_req_notify_cq");
        else if (cq->channel)
            watch(*cq->channel, EPOLL_CTL_MOD, cq->events->descriptor(), EPOLLIN | EPOLLONESHOT,
                  cq);
    });
}

int mrc_get_cq_event(mrc_comp_channel* channel, mrc_cq** cq, void** cq_context)
{
    return status([&] {
        mrc_cq*& result = given(cq);
        result = wait_for_event(given(channel));
        if (cq_context)
            *cq_context = result->user_context;
    });
}

void mrc_ack_cq_events(mrc_cq* cq, unsigned int count)
{
    status([&] {
        if (given(cq).verbs) {
            ibv_ack_cq_events(cq->verbs, count);
        } else if (cq->channel) {
            const std::lock_guard lock(cq->channel->mutex);
            unsigned& owed = cq->channel->event_cqs.at(cq);
            owed -= std::min(owed, count);
            cq->channel->acknowledged.notify_all();
        }
    });
}
