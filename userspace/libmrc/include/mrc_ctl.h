/* SPDX-License-Identifier: GPL-2.0 */
/*
 * OCP's MRC controller API, version 1.0.1, for mrc devices. Link with -lmrc.
 *
 * The calling thread needs CAP_NET_ADMIN, and must be in the device's network namespace. Calls
 * fail with -1 or NULL, and errno: EPERM, EINVAL, EIO for a fault of the library or the module,
 * and what each one adds. Port N is plane N - 1. An EV, or entropy value, names one path.
 */
#ifndef _MRC_CTL_API_H_
#define _MRC_CTL_API_H_

#include <infiniband/verbs.h>
#include <stdint.h>

#include "mrc.h"
#include "mrc_ctl_api_ver.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MRC_CTL_MAX_VENDOR_CFG_SIZE 128
#define MRC_CTL_EV_MAX_BYTES 32

/* Devices and ports */

enum mrc_ctl_protocol_version {
    MRC_CTL_PROTOCOL_VERSION_0 = 0,
    MRC_CTL_PROTOCOL_VERSION_1 = 1 << 0,
};

enum mrc_ctl_attr_opt {
    MRC_CTL_OPT_CAP_EV_PROFILE_MODIFY_ONLINE = 1 << 0,
    MRC_CTL_OPT_CAP_CC_PROFILE_MODIFY_ONLINE = 1 << 1,
    MRC_CTL_OPT_CAP_EV_EVENT = 1 << 2,
    MRC_CTL_OPT_CAP_EV_EXPLICIT_RANGE = 1 << 3, /* a restriction, to consecutive values */
    MRC_CTL_OPT_CAP_EV_EVENT_PRECISE_DROP_CNT = 1 << 4,
    MRC_CTL_OPT_CAP_EP_OP_EV_PROBE = 1 << 5,
};

struct mrc_ctl_device_attr {
    uint32_t mrc_ctl_protocol_version; /* a bit for each */
    struct {
        uint32_t ev_max_fmt_profiles;
        uint32_t ev_max_profiles;
        uint32_t ev_max_count; /* over all profiles, as is the next */
        uint32_t ev_free_count;
        uint32_t ev_max_count_profile;
        uint32_t ev_count_align;
        uint32_t ev_max_width;      /* bits */
        uint32_t ev_fmt_mode_mask;  /* enum mrc_ctl_ev_fmt_mode */
        uint32_t ev_mode_mask;      /* enum mrc_ctl_ev_mode */
        uint32_t ev_op_max_entries; /* that change something, in one call */
    } ev;
    struct {
        uint32_t cc_max_profiles;
        const char** algorithms; /* the library's; ends with NULL */
    } cc;
    uint32_t phy_port_mask; /* bit N is port N */
    uint32_t opt_attr;      /* enum mrc_ctl_attr_opt */
};

/* Needs no privilege. */
void mrc_ctl_query_version(uint32_t* current, uint32_t* oldest, uint32_t* vendor_current,
                           uint32_t* vendor_oldest);

/* For any other kind of device, the first fails with ENOTSUP and the second clears *supported. */
int mrc_ctl_query_device(struct ibv_context* device, struct mrc_ctl_device_attr* attr);
#if MRC_CTL_API_VER_USED >= MRC_CTL_API_VER(1, 0, 1)
int mrc_ctl_query_device_ex(struct ibv_context* device, struct mrc_context* context,
                            struct mrc_ctl_device_attr* attr, int* supported);
#endif

enum mrc_ctl_port_admin_state {
    MRC_CTL_PORT_ADMIN_DISABLED = 0, /* the plane is drained, and peers are told */
    MRC_CTL_PORT_ADMIN_ENABLED = 1,
};

enum mrc_ctl_port_attr_mask {
    MRC_CTL_PORT_ADMIN_STATE = 1 << 0,
};

struct mrc_ctl_port_attr {
    enum mrc_ctl_port_admin_state port_admin_state;
};

int mrc_ctl_query_port(struct mrc_context* context, uint8_t port, struct mrc_ctl_port_attr* attr,
                       int mask);
int mrc_ctl_modify_port(struct mrc_context* context, uint8_t port, struct mrc_ctl_port_attr* attr,
                        int mask);

/*
 * Profiles belong to the device, and outlive the program. The caller picks their ids, and each
 * unused id is in INIT. A profile moves one state at a time, is set up while OFFLINE and used while
 * ONLINE, and leaving ONLINE gives EBUSY while it is in use. In INIT, only its state can be read.
 *
 * In each attr, profile_state is where to go, and cur_profile_state asserts where it is.
 * E2BIG from a query means that an array is too short: its count then says what it needs.
 */
enum mrc_ctl_profile_state {
    MRC_CTL_PROFILE_INIT = 0,
    MRC_CTL_PROFILE_OFFLINE = 1,
    MRC_CTL_PROFILE_ONLINE = 2,
};

/* EV formats say where in a packet an EV goes, and cut those bits into fields. */

enum mrc_ctl_ev_fmt_mode {
    MRC_CTL_EV_FMT_MODE_STEV = 1 << 0, /* 16 bits of flow label, then the UDP source port */
    MRC_CTL_EV_FMT_MODE_SRV6 = 1 << 1, /* the outer destination, then an SRH entry unless zero */
    MRC_CTL_EV_FMT_MODE_UDP = 1 << 2,  /* the source port */
};

enum mrc_ctl_ev_fmt_op {
    MRC_CTL_EV_FMT_OP_MODIFY_FIELDS = 0,
    MRC_CTL_EV_FMT_OP_QUERY_FIELDS = 1,
};

enum mrc_ctl_ev_fmt_profile_attr_mask {
    MRC_CTL_EV_FMT_PROFILE_STATE = 1 << 0,
    MRC_CTL_EV_FMT_PROFILE_CUR_STATE = 1 << 1,
    MRC_CTL_EV_FMT_PROFILE_MODE = 1 << 2,
    MRC_CTL_EV_FMT_PROFILE_OP = 1 << 3,
    MRC_CTL_EV_FMT_VENDOR_CFG = INT32_MIN,
};

struct mrc_ctl_ev_fmt_field {
    uint8_t width; /* bits */
};

/* OFFLINE needs the mode, and ONLINE the fields. */
struct mrc_ctl_ev_fmt_profile_attr {
    enum mrc_ctl_profile_state profile_state;
    enum mrc_ctl_profile_state cur_profile_state;
    enum mrc_ctl_ev_fmt_mode ev_fmt_mode;
    struct {
        enum mrc_ctl_ev_fmt_op op;
        struct mrc_ctl_ev_fmt_field* fmt_fields;
        int fmt_field_count;
    } ev_fmt_op;
    uint8_t vendor_cfg[MRC_CTL_MAX_VENDOR_CFG_SIZE];
};

int mrc_ctl_query_ev_fmt_profile(struct mrc_context* context, uint64_t id,
                                 struct mrc_ctl_ev_fmt_profile_attr* attr, int mask);
int mrc_ctl_modify_ev_fmt_profile(struct mrc_context* context, uint64_t id,
                                  struct mrc_ctl_ev_fmt_profile_attr* attr, int mask);

/* EV profiles are sets of paths. */

/*
 * A string of bits, from the top of byte 0. In a profile with fields, it supplies their masked
 * bits in turn. In one without, and in a probe, it is what goes on the wire.
 */
typedef uint8_t mrc_ctl_ev_t[MRC_CTL_EV_MAX_BYTES];

struct mrc_ctl_ev {
    mrc_ctl_ev_t val;
    uint8_t port;
};

/* What each explicit EV is until it has been replaced. */
#ifdef __cplusplus
#define MRC_CTL_EV_UNPOPULATED (mrc_ctl_ev{})
#else
#define MRC_CTL_EV_UNPOPULATED ((struct mrc_ctl_ev){{0}, 0})
#endif

enum mrc_ctl_ev_state {
    MRC_CTL_EV_GOOD = 1 << 0,
    MRC_CTL_EV_ASSUMED_BAD = 1 << 1, /* probed until it answers */
    MRC_CTL_EV_DENIED = 1 << 2,      /* neither used nor probed */
    MRC_CTL_EV_UNKNOWN = INT32_MIN,
};

enum mrc_ctl_ev_mode {
    MRC_CTL_EV_MODE_AUTO = 1 << 0, /* the device's own paths; each reads as its source port */
    MRC_CTL_EV_MODE_EXP = 1 << 1,  /* given one by one */
    MRC_CTL_EV_MODE_GEN = 1 << 2,  /* counted through the fields' ranges, on every port */
};

/* The field is init_val with the EV's bits in place of those in mask. */
struct mrc_ctl_ev_field {
    uint32_t width; /* bits, up to 32; it lies at the low end of the format's field */
    uint32_t init_val;
    uint32_t min_val; /* these two bound generated bits, before they are spread over the mask */
    uint32_t max_val;
    uint32_t mask;
};

enum mrc_ctl_ev_op {
    MRC_CTL_EV_OP_REPLACE_EV = 0,      /* ev becomes ev_new, in the given state */
    MRC_CTL_EV_OP_MODIFY_EV_STATE = 1, /* ev takes the state */
    MRC_CTL_EV_OP_QUERY_EV_STATE = 2,  /* fills in the state of ev */
    MRC_CTL_EV_OP_QUERY_EV_ARRAY = 3,  /* fills in every ev and state */
};

enum mrc_ctl_ev_op_flags {
    MRC_CTL_EV_OP_F_ALL_COPIES = 1 << 0, /* not just the first that matches */
};

/* Entries run in order. One that fails, with ENOENT for an unknown EV, does not undo the others. */
struct mrc_ctl_ev_op_entry {
    struct mrc_ctl_ev ev;
    struct mrc_ctl_ev ev_new;
    enum mrc_ctl_ev_state state;
    uint32_t flags;
};

enum mrc_ctl_ev_fields_op {
    MRC_CTL_EV_FIELDS_OP_MODIFY_FIELDS = 0,
    MRC_CTL_EV_FIELDS_OP_QUERY_FIELDS = 1,
};

enum mrc_ctl_ev_profile_attr_mask {
    MRC_CTL_EV_PROFILE_STATE = 1 << 0,
    MRC_CTL_EV_PROFILE_CUR_STATE = 1 << 1,
    MRC_CTL_EV_PROFILE_MODE = 1 << 2,
    MRC_CTL_EV_PROFILE_FMT_ID = 1 << 3,
    MRC_CTL_EV_PROFILE_COUNT = 1 << 4,
    MRC_CTL_EV_PROFILE_MIN_ACTIVE = 1 << 5,
    MRC_CTL_EV_PROFILE_EVENT_MASK = 1 << 6,
    MRC_CTL_EV_PROFILE_EV_OP = 1 << 7, /* not together with the next */
    MRC_CTL_EV_PROFILE_EV_FIELDS_OP = 1 << 8,
    MRC_CTL_EV_PROFILE_VENDOR_CFG = INT32_MIN,
};

/*
 * OFFLINE needs the mode, and unless that is AUTO the format and the count. ONLINE needs the format
 * ONLINE, and every explicit EV or else fields. The EVs, fields and event mask can change then too.
 */
struct mrc_ctl_ev_profile_attr {
    enum mrc_ctl_profile_state profile_state;
    enum mrc_ctl_profile_state cur_profile_state;
    enum mrc_ctl_ev_mode ev_mode;
    uint64_t ev_fmt_profile_id;
    uint32_t ev_count;
    uint32_t ev_min_active; /* no EV becomes ASSUMED_BAD unless more than this are GOOD */
    int ev_event_mask;      /* the states to report: GOOD, ASSUMED_BAD or both */
    struct {
        enum mrc_ctl_ev_op op;
        struct mrc_ctl_ev_op_entry* entries;
        int entry_count;
    } ev_op;
    struct {
        enum mrc_ctl_ev_fields_op op;
        struct mrc_ctl_ev_field* fields;
        int field_count;
    } ev_fields_op;
    uint8_t vendor_cfg[MRC_CTL_MAX_VENDOR_CFG_SIZE];
};

int mrc_ctl_query_ev_profile(struct mrc_context* context, uint64_t id,
                             struct mrc_ctl_ev_profile_attr* attr, int mask);
int mrc_ctl_modify_ev_profile(struct mrc_context* context, uint64_t id,
                              struct mrc_ctl_ev_profile_attr* attr, int mask);

/* CC profiles set congestion control. */

enum mrc_ctl_cc_profile_attr_mask {
    MRC_CTL_CC_PROFILE_STATE = 1 << 0,
    MRC_CTL_CC_PROFILE_CUR_STATE = 1 << 1,
    MRC_CTL_CC_PROFILE_ALGORITHM = 1 << 2,
    MRC_CTL_CC_PROFILE_CONFIG = 1 << 3,
    MRC_CTL_CC_PROFILE_VENDOR_CFG = INT32_MIN,
};

/* For "uet-1.0-nscc". A 0 leaves the value to be worked out from what is measured. */
struct mrc_ctl_cc_nscc_cfg {
    uint8_t disable_qa;
    uint32_t adjust_bytes_threshold;
    uint32_t adjust_period_threshold; /* ns */
    uint32_t base_rtt;                /* ns, up to 1 s */
    float eta;                        /* whole bytes, as is the next */
    float fi;
    float fi_scale; /* up to 8 */
    float gamma;    /* up to 1, as is the next */
    float max_md_jump;
    uint32_t max_cwnd;     /* bytes */
    uint8_t qa_gate;       /* a shift */
    uint32_t qa_threshold; /* ns */
    uint32_t target_delay; /* ns, up to 1 s */
};

/* OFFLINE needs the algorithm. The configuration can change while ONLINE too. */
struct mrc_ctl_cc_profile_attr {
    enum mrc_ctl_profile_state profile_state;
    enum mrc_ctl_profile_state cur_profile_state;
    const char* algorithm; /* NULL for no congestion control */
    const void* cc_config; /* from a query: the context's, until it next queries this id */
    uint8_t vendor_cfg[MRC_CTL_MAX_VENDOR_CFG_SIZE];
};

int mrc_ctl_query_cc_profile(struct mrc_context* context, uint64_t id,
                             struct mrc_ctl_cc_profile_attr* attr, int mask);
int mrc_ctl_modify_cc_profile(struct mrc_context* context, uint64_t id,
                              struct mrc_ctl_cc_profile_attr* attr, int mask);

/* EV events */

/* A program built for 1.0.0 has the shorter event, and must name that version in its context. */
struct mrc_ctl_ev_event {
    uint64_t profile_id;
    struct mrc_ctl_ev ev;
    uint32_t drop_count; /* events lost just before this one */
#if MRC_CTL_API_VER_USED >= MRC_CTL_API_VER(1, 0, 1)
    enum mrc_ctl_ev_state state;
#endif
};

/* It gets the events of all the device's profiles, and drops those for which it has no room. */
struct mrc_cq* mrc_ctl_create_ev_event_cq(struct mrc_context* context, int entries,
                                          void* cq_context, struct mrc_comp_channel* channel,
                                          int comp_vector);
/* Returns how many it stored, or a negated errno value. */
int mrc_ctl_poll_ev_event(struct mrc_cq* cq, int most, struct mrc_ctl_ev_event* events);

/* Endpoint operations go from node to node, with no queue pair. */

enum mrc_ctl_ep_op_type {
    MRC_CTL_EP_OP_EV_PROBE = 0,
    MRC_CTL_EP_OP_PORT_STATUS_UPDATE = 1,
};

struct mrc_ctl_ep_req {
    uint16_t req_id; /* differs within a batch */
    union ibv_gid sgid;
    union ibv_gid dgid;
    enum mrc_ctl_ev_fmt_mode ev_fmt_mode;
    struct mrc_ctl_ev req_ev;
    union {
        struct {
            uint32_t port_status; /* bit N: this node's port N is up */
        } port_status_update;
    } op;
};

struct mrc_ctl_ep_rsp {
    uint16_t req_id;
    uint8_t port;         /* that it came on */
    unsigned int rtt;     /* ns */
    uint8_t adj_svc_time; /* always 0: the round trip includes the peer's own time */
};

/*
 * Sends the requests, and waits for their answers. It stores those in their order of arrival, and
 * their number in *response_count, even when it fails with ETIMEDOUT because some are missing.
 */
int mrc_ctl_ep_batch_send_wait(struct mrc_context* context, uint8_t dscp,
                               enum mrc_ctl_ep_op_type operation, struct mrc_ctl_ep_req* requests,
                               int count, uint32_t timeout_ns, struct mrc_ctl_ep_rsp* responses,
                               int* response_count);

#ifdef __cplusplus
}
#endif

#endif
