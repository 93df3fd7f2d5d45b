// SPDX-License-Identifier: GPL-2.0
// Installs SRv6 paths as an EV profile, watches one fail and return, and then denies another.
//
//     cc -o path-controller path_controller.c $(pkg-config --cflags --libs mrc)
//     path-controller DEVICE PROFILE_ID PORT ADDRESS PORT ADDRESS...
#include <mrc_ctl.h>

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct mrc_context* context;
static struct mrc_comp_channel* channel;
static struct mrc_cq* events;
static uint64_t id;

static void need(int condition, const char* action)
{
    if (!condition) {
        perror(action);
        exit(1);
    }
}

static void say(const char* what, const struct mrc_ctl_ev* ev)
{
    char address[INET6_ADDRSTRLEN];
    printf("%s: port %u %s\n", what, ev->port,
           inet_ntop(AF_INET6, ev->val, address, sizeof(address)));
    fflush(stdout);
}

static void open_device(const char* name)
{
    struct ibv_device** device = ibv_get_device_list(NULL);
    while (device && *device && strcmp(ibv_get_device_name(*device), name) != 0)
        device++;
    errno = ENODEV;
    struct ibv_context* verbs = device && *device ? ibv_open_device(*device) : NULL;
    need(verbs != NULL, name);
    context = mrc_create_context(verbs, NULL);
    need(context && !mrc_create_comp_channel(context, &channel), "mrc_create_context");
    events = mrc_ctl_create_ev_event_cq(context, 256, NULL, channel, 0);
    need(events != NULL, "mrc_ctl_create_ev_event_cq");
}

// A block of 32 bits and six uSIDs. The format takes the same id as the profile.
static void install_format(void)
{
    struct mrc_ctl_ev_fmt_field fields[] = {{32}, {16}, {16}, {16}, {16}, {16}, {16}};
    struct mrc_ctl_ev_fmt_profile_attr format = {
        .profile_state = MRC_CTL_PROFILE_OFFLINE,
        .ev_fmt_mode = MRC_CTL_EV_FMT_MODE_SRV6,
        .ev_fmt_op = {MRC_CTL_EV_FMT_OP_MODIFY_FIELDS, fields, 7},
    };
    need(!mrc_ctl_modify_ev_fmt_profile(context, id, &format,
                                        MRC_CTL_EV_FMT_PROFILE_STATE | MRC_CTL_EV_FMT_PROFILE_MODE),
         "taking the format offline");
    format.profile_state = MRC_CTL_PROFILE_ONLINE;
    need(!mrc_ctl_modify_ev_fmt_profile(context, id, &format,
                                        MRC_CTL_EV_FMT_PROFILE_STATE | MRC_CTL_EV_FMT_PROFILE_OP),
         "taking the format online");
}

static void install_profile(struct mrc_ctl_ev_op_entry* paths, int count)
{
    struct mrc_ctl_ev_profile_attr profile = {
        .profile_state = MRC_CTL_PROFILE_OFFLINE,
        .ev_mode = MRC_CTL_EV_MODE_EXP,
        .ev_fmt_profile_id = id,
        .ev_count = (uint32_t)count,
        .ev_event_mask = MRC_CTL_EV_GOOD | MRC_CTL_EV_ASSUMED_BAD,
        .ev_op = {MRC_CTL_EV_OP_REPLACE_EV, paths, count},
    };
    need(!mrc_ctl_modify_ev_profile(context, id, &profile,
                                    MRC_CTL_EV_PROFILE_STATE | MRC_CTL_EV_PROFILE_MODE |
                                        MRC_CTL_EV_PROFILE_FMT_ID | MRC_CTL_EV_PROFILE_COUNT),
         "taking the profile offline");
    profile.profile_state = MRC_CTL_PROFILE_ONLINE;
    need(!mrc_ctl_modify_ev_profile(context, id, &profile,
                                    MRC_CTL_EV_PROFILE_STATE | MRC_CTL_EV_PROFILE_EVENT_MASK |
                                        MRC_CTL_EV_PROFILE_EV_OP),
         "taking the profile online");
    for (int i = 0; i < count; i++)
        say("installed", &paths[i].ev_new);
}

// Waits until an EV enters the state. If `which` is given, only that one counts.
static struct mrc_ctl_ev await(enum mrc_ctl_ev_state state, const struct mrc_ctl_ev* which)
{
    for (;;) {
        struct mrc_ctl_ev_event event;
        struct mrc_cq* woken;
        need(!mrc_req_notify_cq(events, 0), "mrc_req_notify_cq");
        while (mrc_ctl_poll_ev_event(events, 1, &event) == 1)
            if (event.profile_id == id && event.state == state &&
                (!which || memcmp(which, &event.ev, sizeof(*which)) == 0))
                return event.ev;
        need(!mrc_get_cq_event(channel, &woken, NULL), "mrc_get_cq_event");
        mrc_ack_cq_events(woken, 1);
    }
}

static void deny(struct mrc_ctl_ev ev)
{
    struct mrc_ctl_ev_op_entry entry = {.ev = ev, .state = MRC_CTL_EV_DENIED};
    struct mrc_ctl_ev_profile_attr profile = {.ev_op = {MRC_CTL_EV_OP_MODIFY_EV_STATE, &entry, 1}};
    need(!mrc_ctl_modify_ev_profile(context, id, &profile, MRC_CTL_EV_PROFILE_EV_OP), "denying");
    say("denied", &ev);
}

int main(int argc, char** argv)
{
    static struct mrc_ctl_ev_op_entry paths[256];
    int count = (argc - 3) / 2;
    if (count < 2 || count > 256 || argc % 2 == 0) {
        fprintf(stderr, "Usage: %s DEVICE PROFILE_ID PORT ADDRESS PORT ADDRESS...\n", argv[0]);
        return 2;
    }
    id = strtoull(argv[2], NULL, 0);
    for (int i = 0; i < count; i++) {
        paths[i].ev = MRC_CTL_EV_UNPOPULATED;
        paths[i].ev_new.port = (uint8_t)atoi(argv[3 + 2 * i]);
        paths[i].state = MRC_CTL_EV_GOOD;
        errno = EINVAL;
        need(inet_pton(AF_INET6, argv[4 + 2 * i], paths[i].ev_new.val) == 1, argv[4 + 2 * i]);
    }
    open_device(argv[1]);
    install_format();
    install_profile(paths, count);

    struct mrc_ctl_ev failed = await(MRC_CTL_EV_ASSUMED_BAD, NULL);
    say("failed", &failed);
    await(MRC_CTL_EV_GOOD, &failed);
    say("returned", &failed);
    int last_failed = memcmp(&paths[count - 1].ev_new, &failed, sizeof(failed)) == 0;
    deny(paths[last_failed ? 0 : count - 1].ev_new);
    return 0;
}
