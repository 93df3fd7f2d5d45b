/* SPDX-License-Identifier: GPL-2.0 */
/*
 * OCP's MRC application API, version 1.0.1, for mrc devices. Link with -lmrc.
 *
 * Devices, protection domains, memory regions and GIDs are those of libibverbs. A queue pair made
 * here has RDMA writes, with or without an immediate, and nothing else. Their data lands in any
 * order; their completions keep the order of posting.
 *
 * A call that returns a pointer fails with NULL and errno. The others fail with -1 and errno,
 * except those marked "verbs", which return a positive errno value, as their ibv_ namesakes do.
 * With MRC_VERBOSE in the environment, each failure's reason goes to standard error.
 */
#ifndef _MRC_API_H_
#define _MRC_API_H_

#include <infiniband/verbs.h>
#include <stdint.h>

#include "mrc_api_ver.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MRC_MAX_VENDOR_CFG_SIZE 128

/* The only vendor setting: a bit of a queue pair's vendor_cfg[0]. Its responder then never asks
 * for a smaller congestion window. */
#define MRC_VENDOR_QP_NO_FLOW_CONTROL 1

struct mrc_context;
struct mrc_comp_channel;
struct mrc_cq;
struct mrc_qp_hint;
struct mrc_qp;

/* Devices and contexts */

enum mrc_protocol_version {
    MRC_PROTOCOL_VERSION_0 = 0, /* whichever the device has */
    MRC_PROTOCOL_VERSION_1 = 1 << 0,
};

enum mrc_device_cap {
    MRC_DEVICE_CAP_TRIM_NACK = 1 << 0,   /* it answers a trimmed packet with a NACK */
    MRC_DEVICE_CAP_DYNAMIC_MPR = 1 << 1, /* its SACKs can resize the sender's PSN range */
    MRC_DEVICE_CAP_SVC_TIME = 1 << 2,    /* its feedback says how long a packet waited */
};

/* A WIMM is a write with an immediate. The MPR is a range of PSNs, in units of 128. */
struct mrc_device_attr {
    uint32_t mrc_protocol_version; /* a bit for each */
    struct {
        uint16_t max_wimm;
        uint16_t max_wimm_dest;
    } wimm_attr;
    struct {
        uint8_t max_mpr;
        uint8_t mpr_resolution;
    } mpr_attr;
    struct {
        uint32_t max_qp_hint;
    } qp_attr;
    uint32_t cap; /* enum mrc_device_cap */
};

/* The versions that the program was written for; 0 means the newest. */
struct mrc_context_attr {
    uint32_t mrc_api_version_used;
    uint32_t mrc_vendor_api_version_used;
};

void mrc_query_version(uint32_t* current, uint32_t* oldest, uint32_t* vendor_current,
                       uint32_t* vendor_oldest);

/* For any other kind of device, these succeed, clear *supported and leave *attr alone. */
int mrc_query_device(struct ibv_context* device, struct mrc_device_attr* attr, int* supported);
#if MRC_API_VER_USED >= MRC_API_VER(1, 0, 1)
int mrc_query_device_ex(struct ibv_context* device, struct mrc_context* context,
                        struct mrc_device_attr* attr, int* supported);
#endif

/* attr may be NULL. The verbs context must stay open for as long as anything made from this. */
struct mrc_context* mrc_create_context(struct ibv_context* device, struct mrc_context_attr* attr);
int mrc_destroy_context(struct mrc_context* context);

/* Completions */

int mrc_create_comp_channel(struct mrc_context* context, struct mrc_comp_channel** channel);
/* Readable when mrc_get_cq_event() has something. Set O_NONBLOCK on it to keep that from waiting.
 */
int mrc_get_comp_channel_fd(struct mrc_comp_channel* channel, int* fd);
int mrc_destroy_comp_channel(struct mrc_comp_channel* channel); /* verbs */

struct mrc_cq* mrc_create_cq(struct mrc_context* context, int entries, void* cq_context,
                             struct mrc_comp_channel* channel, int comp_vector);
/* Returns how many it stored. Fewer than asked for means that the queue is empty. */
int mrc_poll_cq(struct mrc_cq* cq, int most, struct ibv_wc* completions);
/* Waits until each of the queue's events has been acknowledged. */
int mrc_destroy_cq(struct mrc_cq* cq); /* verbs */

int mrc_req_notify_cq(struct mrc_cq* cq, int solicited_only); /* verbs */
int mrc_get_cq_event(struct mrc_comp_channel* channel, struct mrc_cq** cq, void** cq_context);
void mrc_ack_cq_events(struct mrc_cq* cq, unsigned int count);

/* Hints about the traffic. They are kept, but change nothing: windows follow what is measured. */

enum mrc_qp_hint_attr_mask {
    MRC_QP_HINT_NUM_QPS_PER_PEER = 1 << 0,
    MRC_QP_HINT_NUM_SEND_PEERS = 1 << 1,
    MRC_QP_HINT_NUM_REMOTE_RECV_PEERS = 1 << 2,
    MRC_QP_HINT_VENDOR_CFG = INT32_MIN,
};

struct mrc_qp_hint_attr {
    int num_qps_per_peer;
    int num_send_peers;        /* that this node sends to at once */
    int num_remote_recv_peers; /* that send to its target at once */
    uint8_t vendor_cfg[MRC_MAX_VENDOR_CFG_SIZE];
};

struct mrc_qp_hint_init_attr {
    struct mrc_qp_hint_attr attr;
};

struct mrc_qp_hint* mrc_create_qp_hint(struct mrc_context* context,
                                       struct mrc_qp_hint_init_attr* init_attr);
int mrc_query_qp_hint(struct mrc_qp_hint* hint, struct mrc_qp_hint_attr* attr, int mask);
int mrc_modify_qp_hint(struct mrc_qp_hint* hint, struct mrc_qp_hint_attr* attr, int mask);
/* EBUSY while a queue pair has it. */
int mrc_destroy_qp_hint(struct mrc_qp_hint* hint);

/* Queue pairs */

struct mrc_qp_init_attr {
    void* qp_context;
    struct mrc_cq* send_cq;
    struct mrc_cq* recv_cq;
    struct ibv_qp_cap cap; /* updated to what was granted */
    int sq_sig_all;
    struct ibv_pd* pd;
    uint64_t send_ops_flags; /* both writes work, whatever this says */
    enum mrc_protocol_version protocol_version;
};

enum mrc_qp_attr_mask {
    MRC_QP_MAX_WIMM = 1 << 0,
    MRC_QP_MAX_WIMM_DEST = 1 << 1,
    MRC_QP_MPR = 1 << 2,
    MRC_QP_MPR_DEST = 1 << 3,
    MRC_QP_TIMEOUT = 1 << 4,
    MRC_QP_EV_PROFILE_ID = 1 << 5,
    MRC_QP_CC_PROFILE_ID = 1 << 6,
    MRC_QP_HINT = 1 << 7,
    MRC_QP_RETRY_CNT = 1 << 8,
    MRC_QP_CAP = 1 << 9,
    MRC_QP_VENDOR_CFG = INT32_MIN,
};

/* What the peer's mrc_device_attr.cap comes to. */
enum mrc_qp_cap {
    MRC_QP_CAP_TRIM_NACK_DEST_UNSUPPORTED = 1 << 0,
    MRC_QP_CAP_DYNAMIC_MPR = 1 << 1, /* set it at both ends or at neither */
    MRC_QP_CAP_SVC_TIME_DEST_UNSUPPORTED = 1 << 2,
};

/*
 * Each has a default. The profiles, the limits ending in _dest and dynamic MPR can be set until
 * the move to RTR, and the rest until the move to RTS.
 */
struct mrc_qp_attr {
    struct {
        uint8_t mpr;      /* the peer's mpr_dest; 8 */
        uint8_t mpr_dest; /* what this end accepts; 31 */
    } mpr;
    struct {
        uint16_t max_wimm;      /* the peer's max_wimm_dest; 32. Further ones wait */
        uint16_t max_wimm_dest; /* how many may arrive ahead of their turn; 1024 */
    } wimm;
    uint8_t timeout; /* 1024 ns << this, up to 24; 16 */
    struct {
        uint64_t ev_profile_id; /* must be ONLINE; an unused 0 means the device's own settings */
        uint64_t cc_profile_id;
    } profile;
    struct {
        uint8_t linear_cnt; /* retries a timeout apart, up to 7; 7 */
        uint8_t exp_cnt;    /* then at doubling waits, up to 25, which never ends; 7 */
    } retry;
    struct mrc_qp_hint* qp_hint;
    uint32_t cap; /* enum mrc_qp_cap */
    uint8_t vendor_cfg[MRC_MAX_VENDOR_CFG_SIZE];
};

struct mrc_qp* mrc_create_qp(struct mrc_context* context, struct mrc_qp_init_attr* init_attr);
int mrc_destroy_qp(struct mrc_qp* qp); /* verbs */
int mrc_get_qpn(struct mrc_qp* qp, uint32_t* number);

/*
 * Of the verbs attributes, RTR needs the address and the peer's number. Those for RC's own
 * timers, READs and alternate paths are ignored. A move to RESET or ERR reads only the state.
 */
int mrc_modify_qp(struct mrc_qp* qp, struct ibv_qp_attr* verbs_attr, int verbs_mask,
                  struct mrc_qp_attr* mrc_attr, int mrc_attr_mask); /* verbs */
int mrc_query_qp(struct mrc_qp* qp, struct ibv_qp_attr* verbs_attr, int verbs_mask,
                 struct mrc_qp_attr* mrc_attr, int mrc_attr_mask,
                 struct mrc_qp_init_attr* init_attr); /* verbs */

int mrc_post_send(struct mrc_qp* qp, struct ibv_send_wr* list,
                  struct ibv_send_wr** refused); /* verbs */
/* Each WIMM takes one receive, which needs no buffer. Finding none fails the queue pair. */
int mrc_post_recv(struct mrc_qp* qp, struct ibv_recv_wr* list,
                  struct ibv_recv_wr** refused); /* verbs */

/* Asynchronous events */

struct mrc_async_event {
    union {
        struct mrc_cq* cq;
        struct mrc_qp* qp;
        int port_num;
    } element;
    enum ibv_event_type event_type;
};

/* Reads the verbs context's async_fd, and discards the events of objects not made by this API. */
int mrc_get_async_event(struct mrc_context* mrc_ctx, struct mrc_async_event* event);
void mrc_ack_async_event(struct mrc_async_event* event);

#ifdef __cplusplus
}
#endif

#endif
