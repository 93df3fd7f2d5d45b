/* SPDX-License-Identifier: GPL-2.0 */
/* What version 1.0.1 of OCP's API fixes for x86-64. This compiles as C and as C++, or fails. */
#include <mrc_ctl.h>

#include <assert.h>
#include <stddef.h>

#ifndef EVENT_SIZE
#define EVENT_SIZE 56
#endif

#define IS(name, value) static_assert((name) == (value), #name)
#define BIT_IS(name, bit) static_assert((uint32_t)(name) == 1U << (bit), #name)
#define SIZE_IS(type, size) static_assert(sizeof(type) == (size), #type)
#define AT(type, member, offset) static_assert(offsetof(struct type, member) == (offset), #member)

IS(MRC_API_CURRENT_VERSION, 0x01000001);
IS(MRC_CTL_API_CURRENT_VERSION, 0x01000001);
IS(MRC_VENDOR_API_CURRENT_VERSION, 0x01000000);
IS(MRC_CTL_VENDOR_API_CURRENT_VERSION, 0x01000000);
IS(MRC_API_LAST_SUPPORTED_VERSION, 0);
IS(MRC_CTL_API_LAST_SUPPORTED_VERSION, 0);
IS(MRC_API_VER_LATEST, 0xffffffff);
IS(MRC_CTL_API_VER_LATEST, 0xffffffff);
IS(MRC_MAX_VENDOR_CFG_SIZE, 128);
IS(MRC_CTL_MAX_VENDOR_CFG_SIZE, 128);
IS(MRC_CTL_EV_MAX_BYTES, 32);
SIZE_IS(mrc_ctl_ev_t, 32);

SIZE_IS(enum mrc_protocol_version, 4);
IS(MRC_PROTOCOL_VERSION_0, 0);
BIT_IS(MRC_PROTOCOL_VERSION_1, 0);

SIZE_IS(enum mrc_device_cap, 4);
BIT_IS(MRC_DEVICE_CAP_TRIM_NACK, 0);
BIT_IS(MRC_DEVICE_CAP_DYNAMIC_MPR, 1);
BIT_IS(MRC_DEVICE_CAP_SVC_TIME, 2);

SIZE_IS(enum mrc_qp_hint_attr_mask, 4);
BIT_IS(MRC_QP_HINT_NUM_QPS_PER_PEER, 0);
BIT_IS(MRC_QP_HINT_NUM_SEND_PEERS, 1);
BIT_IS(MRC_QP_HINT_NUM_REMOTE_RECV_PEERS, 2);
BIT_IS(MRC_QP_HINT_VENDOR_CFG, 31);

SIZE_IS(enum mrc_qp_attr_mask, 4);
BIT_IS(MRC_QP_MAX_WIMM, 0);
BIT_IS(MRC_QP_MAX_WIMM_DEST, 1);
BIT_IS(MRC_QP_MPR, 2);
BIT_IS(MRC_QP_MPR_DEST, 3);
BIT_IS(MRC_QP_TIMEOUT, 4);
BIT_IS(MRC_QP_EV_PROFILE_ID, 5);
BIT_IS(MRC_QP_CC_PROFILE_ID, 6);
BIT_IS(MRC_QP_HINT, 7);
BIT_IS(MRC_QP_RETRY_CNT, 8);
BIT_IS(MRC_QP_CAP, 9);
BIT_IS(MRC_QP_VENDOR_CFG, 31);

SIZE_IS(enum mrc_qp_cap, 4);
BIT_IS(MRC_QP_CAP_TRIM_NACK_DEST_UNSUPPORTED, 0);
BIT_IS(MRC_QP_CAP_DYNAMIC_MPR, 1);
BIT_IS(MRC_QP_CAP_SVC_TIME_DEST_UNSUPPORTED, 2);

SIZE_IS(enum mrc_ctl_protocol_version, 4);
IS(MRC_CTL_PROTOCOL_VERSION_0, 0);
BIT_IS(MRC_CTL_PROTOCOL_VERSION_1, 0);

SIZE_IS(enum mrc_ctl_profile_state, 4);
IS(MRC_CTL_PROFILE_INIT, 0);
IS(MRC_CTL_PROFILE_OFFLINE, 1);
IS(MRC_CTL_PROFILE_ONLINE, 2);

SIZE_IS(enum mrc_ctl_attr_opt, 4);
BIT_IS(MRC_CTL_OPT_CAP_EV_PROFILE_MODIFY_ONLINE, 0);
BIT_IS(MRC_CTL_OPT_CAP_CC_PROFILE_MODIFY_ONLINE, 1);
BIT_IS(MRC_CTL_OPT_CAP_EV_EVENT, 2);
BIT_IS(MRC_CTL_OPT_CAP_EV_EXPLICIT_RANGE, 3);
BIT_IS(MRC_CTL_OPT_CAP_EV_EVENT_PRECISE_DROP_CNT, 4);
BIT_IS(MRC_CTL_OPT_CAP_EP_OP_EV_PROBE, 5);

SIZE_IS(enum mrc_ctl_port_admin_state, 4);
IS(MRC_CTL_PORT_ADMIN_DISABLED, 0);
IS(MRC_CTL_PORT_ADMIN_ENABLED, 1);

SIZE_IS(enum mrc_ctl_port_attr_mask, 4);
BIT_IS(MRC_CTL_PORT_ADMIN_STATE, 0);

SIZE_IS(enum mrc_ctl_ev_fmt_mode, 4);
BIT_IS(MRC_CTL_EV_FMT_MODE_STEV, 0);
BIT_IS(MRC_CTL_EV_FMT_MODE_SRV6, 1);
BIT_IS(MRC_CTL_EV_FMT_MODE_UDP, 2);

SIZE_IS(enum mrc_ctl_ev_fmt_op, 4);
IS(MRC_CTL_EV_FMT_OP_MODIFY_FIELDS, 0);
IS(MRC_CTL_EV_FMT_OP_QUERY_FIELDS, 1);

SIZE_IS(enum mrc_ctl_ev_fmt_profile_attr_mask, 4);
BIT_IS(MRC_CTL_EV_FMT_PROFILE_STATE, 0);
BIT_IS(MRC_CTL_EV_FMT_PROFILE_CUR_STATE, 1);
BIT_IS(MRC_CTL_EV_FMT_PROFILE_MODE, 2);
BIT_IS(MRC_CTL_EV_FMT_PROFILE_OP, 3);
BIT_IS(MRC_CTL_EV_FMT_VENDOR_CFG, 31);

SIZE_IS(enum mrc_ctl_ev_state, 4);
BIT_IS(MRC_CTL_EV_GOOD, 0);
BIT_IS(MRC_CTL_EV_ASSUMED_BAD, 1);
BIT_IS(MRC_CTL_EV_DENIED, 2);
BIT_IS(MRC_CTL_EV_UNKNOWN, 31);

SIZE_IS(enum mrc_ctl_ev_mode, 4);
BIT_IS(MRC_CTL_EV_MODE_AUTO, 0);
BIT_IS(MRC_CTL_EV_MODE_EXP, 1);
BIT_IS(MRC_CTL_EV_MODE_GEN, 2);

SIZE_IS(enum mrc_ctl_ev_op, 4);
IS(MRC_CTL_EV_OP_REPLACE_EV, 0);
IS(MRC_CTL_EV_OP_MODIFY_EV_STATE, 1);
IS(MRC_CTL_EV_OP_QUERY_EV_STATE, 2);
IS(MRC_CTL_EV_OP_QUERY_EV_ARRAY, 3);

SIZE_IS(enum mrc_ctl_ev_fields_op, 4);
IS(MRC_CTL_EV_FIELDS_OP_MODIFY_FIELDS, 0);
IS(MRC_CTL_EV_FIELDS_OP_QUERY_FIELDS, 1);

SIZE_IS(enum mrc_ctl_ev_profile_attr_mask, 4);
BIT_IS(MRC_CTL_EV_PROFILE_STATE, 0);
BIT_IS(MRC_CTL_EV_PROFILE_CUR_STATE, 1);
BIT_IS(MRC_CTL_EV_PROFILE_MODE, 2);
BIT_IS(MRC_CTL_EV_PROFILE_FMT_ID, 3);
BIT_IS(MRC_CTL_EV_PROFILE_COUNT, 4);
BIT_IS(MRC_CTL_EV_PROFILE_MIN_ACTIVE, 5);
BIT_IS(MRC_CTL_EV_PROFILE_EVENT_MASK, 6);
BIT_IS(MRC_CTL_EV_PROFILE_EV_OP, 7);
BIT_IS(MRC_CTL_EV_PROFILE_EV_FIELDS_OP, 8);
BIT_IS(MRC_CTL_EV_PROFILE_VENDOR_CFG, 31);

SIZE_IS(enum mrc_ctl_ev_op_flags, 4);
BIT_IS(MRC_CTL_EV_OP_F_ALL_COPIES, 0);

SIZE_IS(enum mrc_ctl_cc_profile_attr_mask, 4);
BIT_IS(MRC_CTL_CC_PROFILE_STATE, 0);
BIT_IS(MRC_CTL_CC_PROFILE_CUR_STATE, 1);
BIT_IS(MRC_CTL_CC_PROFILE_ALGORITHM, 2);
BIT_IS(MRC_CTL_CC_PROFILE_CONFIG, 3);
BIT_IS(MRC_CTL_CC_PROFILE_VENDOR_CFG, 31);

SIZE_IS(enum mrc_ctl_ep_op_type, 4);
IS(MRC_CTL_EP_OP_EV_PROBE, 0);
IS(MRC_CTL_EP_OP_PORT_STATUS_UPDATE, 1);

SIZE_IS(struct mrc_device_attr, 20);
SIZE_IS(struct mrc_context_attr, 8);
SIZE_IS(struct mrc_qp_hint_attr, 140);
SIZE_IS(struct mrc_qp_hint_init_attr, 140);
SIZE_IS(struct mrc_qp_init_attr, 72);
SIZE_IS(struct mrc_qp_attr, 176);
SIZE_IS(struct mrc_async_event, 16);
SIZE_IS(struct mrc_ctl_device_attr, 72);
SIZE_IS(struct mrc_ctl_port_attr, 4);
SIZE_IS(struct mrc_ctl_ev_fmt_field, 1);
SIZE_IS(struct mrc_ctl_ev_fmt_profile_attr, 168);
SIZE_IS(struct mrc_ctl_ev, 33);
SIZE_IS(struct mrc_ctl_ev_field, 20);
SIZE_IS(struct mrc_ctl_ev_op_entry, 76);
SIZE_IS(struct mrc_ctl_ev_profile_attr, 216);
SIZE_IS(struct mrc_ctl_cc_profile_attr, 152);
SIZE_IS(struct mrc_ctl_cc_nscc_cfg, 52);
SIZE_IS(struct mrc_ctl_ev_event, EVENT_SIZE);
SIZE_IS(struct mrc_ctl_ep_req, 88);
SIZE_IS(struct mrc_ctl_ep_rsp, 12);

AT(mrc_device_attr, wimm_attr.max_wimm, 4);
AT(mrc_device_attr, wimm_attr.max_wimm_dest, 6);
AT(mrc_device_attr, mpr_attr.max_mpr, 8);
AT(mrc_device_attr, mpr_attr.mpr_resolution, 9);
AT(mrc_device_attr, qp_attr.max_qp_hint, 12);
AT(mrc_device_attr, cap, 16);

AT(mrc_qp_hint_attr, num_send_peers, 4);
AT(mrc_qp_hint_attr, num_remote_recv_peers, 8);
AT(mrc_qp_hint_attr, vendor_cfg, 12);

AT(mrc_qp_init_attr, send_cq, 8);
AT(mrc_qp_init_attr, recv_cq, 16);
AT(mrc_qp_init_attr, cap, 24);
AT(mrc_qp_init_attr, sq_sig_all, 44);
AT(mrc_qp_init_attr, pd, 48);
AT(mrc_qp_init_attr, send_ops_flags, 56);
AT(mrc_qp_init_attr, protocol_version, 64);

AT(mrc_qp_attr, mpr.mpr_dest, 1);
AT(mrc_qp_attr, wimm.max_wimm, 2);
AT(mrc_qp_attr, wimm.max_wimm_dest, 4);
AT(mrc_qp_attr, timeout, 6);
AT(mrc_qp_attr, profile.ev_profile_id, 8);
AT(mrc_qp_attr, profile.cc_profile_id, 16);
AT(mrc_qp_attr, retry.linear_cnt, 24);
AT(mrc_qp_attr, retry.exp_cnt, 25);
AT(mrc_qp_attr, qp_hint, 32);
AT(mrc_qp_attr, cap, 40);
AT(mrc_qp_attr, vendor_cfg, 44);

AT(mrc_async_event, event_type, 8);

AT(mrc_ctl_device_attr, ev.ev_max_fmt_profiles, 4);
AT(mrc_ctl_device_attr, ev.ev_max_profiles, 8);
AT(mrc_ctl_device_attr, ev.ev_max_count, 12);
AT(mrc_ctl_device_attr, ev.ev_free_count, 16);
AT(mrc_ctl_device_attr, ev.ev_max_count_profile, 20);
AT(mrc_ctl_device_attr, ev.ev_count_align, 24);
AT(mrc_ctl_device_attr, ev.ev_max_width, 28);
AT(mrc_ctl_device_attr, ev.ev_fmt_mode_mask, 32);
AT(mrc_ctl_device_attr, ev.ev_mode_mask, 36);
AT(mrc_ctl_device_attr, ev.ev_op_max_entries, 40);
AT(mrc_ctl_device_attr, cc.cc_max_profiles, 48);
AT(mrc_ctl_device_attr, cc.algorithms, 56);
AT(mrc_ctl_device_attr, phy_port_mask, 64);
AT(mrc_ctl_device_attr, opt_attr, 68);

AT(mrc_ctl_ev_fmt_profile_attr, cur_profile_state, 4);
AT(mrc_ctl_ev_fmt_profile_attr, ev_fmt_mode, 8);
AT(mrc_ctl_ev_fmt_profile_attr, ev_fmt_op.op, 16);
AT(mrc_ctl_ev_fmt_profile_attr, ev_fmt_op.fmt_fields, 24);
AT(mrc_ctl_ev_fmt_profile_attr, ev_fmt_op.fmt_field_count, 32);
AT(mrc_ctl_ev_fmt_profile_attr, vendor_cfg, 40);

AT(mrc_ctl_ev_field, init_val, 4);
AT(mrc_ctl_ev_field, min_val, 8);
AT(mrc_ctl_ev_field, max_val, 12);
AT(mrc_ctl_ev_field, mask, 16);

AT(mrc_ctl_ev_op_entry, ev.port, 32);
AT(mrc_ctl_ev_op_entry, ev_new, 33);
AT(mrc_ctl_ev_op_entry, state, 68);
AT(mrc_ctl_ev_op_entry, flags, 72);

AT(mrc_ctl_ev_profile_attr, cur_profile_state, 4);
AT(mrc_ctl_ev_profile_attr, ev_mode, 8);
AT(mrc_ctl_ev_profile_attr, ev_fmt_profile_id, 16);
AT(mrc_ctl_ev_profile_attr, ev_count, 24);
AT(mrc_ctl_ev_profile_attr, ev_min_active, 28);
AT(mrc_ctl_ev_profile_attr, ev_event_mask, 32);
AT(mrc_ctl_ev_profile_attr, ev_op.op, 40);
AT(mrc_ctl_ev_profile_attr, ev_op.entries, 48);
AT(mrc_ctl_ev_profile_attr, ev_op.entry_count, 56);
AT(mrc_ctl_ev_profile_attr, ev_fields_op.op, 64);
AT(mrc_ctl_ev_profile_attr, ev_fields_op.fields, 72);
AT(mrc_ctl_ev_profile_attr, ev_fields_op.field_count, 80);
AT(mrc_ctl_ev_profile_attr, vendor_cfg, 88);

AT(mrc_ctl_cc_profile_attr, cur_profile_state, 4);
AT(mrc_ctl_cc_profile_attr, algorithm, 8);
AT(mrc_ctl_cc_profile_attr, cc_config, 16);
AT(mrc_ctl_cc_profile_attr, vendor_cfg, 24);

AT(mrc_ctl_cc_nscc_cfg, adjust_bytes_threshold, 4);
AT(mrc_ctl_cc_nscc_cfg, adjust_period_threshold, 8);
AT(mrc_ctl_cc_nscc_cfg, base_rtt, 12);
AT(mrc_ctl_cc_nscc_cfg, eta, 16);
AT(mrc_ctl_cc_nscc_cfg, fi, 20);
AT(mrc_ctl_cc_nscc_cfg, fi_scale, 24);
AT(mrc_ctl_cc_nscc_cfg, gamma, 28);
AT(mrc_ctl_cc_nscc_cfg, max_md_jump, 32);
AT(mrc_ctl_cc_nscc_cfg, max_cwnd, 36);
AT(mrc_ctl_cc_nscc_cfg, qa_gate, 40);
AT(mrc_ctl_cc_nscc_cfg, qa_threshold, 44);
AT(mrc_ctl_cc_nscc_cfg, target_delay, 48);

AT(mrc_ctl_ev_event, ev, 8);
AT(mrc_ctl_ev_event, drop_count, 44);

AT(mrc_ctl_ep_req, sgid, 8);
AT(mrc_ctl_ep_req, dgid, 24);
AT(mrc_ctl_ep_req, ev_fmt_mode, 40);
AT(mrc_ctl_ep_req, req_ev, 44);
AT(mrc_ctl_ep_req, op.port_status_update.port_status, 80);

AT(mrc_ctl_ep_rsp, port, 2);
AT(mrc_ctl_ep_rsp, rtt, 4);
AT(mrc_ctl_ep_rsp, adj_svc_time, 8);
