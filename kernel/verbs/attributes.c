// SPDX-License-Identifier: GPL-2.0
/* What the device and its port say of themselves. None of it may take RTNL. */
#include <rdma/ib_mad.h>

#include "compat/rdma.h"
#include "queue/limits.h"
#include "verbs/device.h"
#include "verbs/operations.h"

#define GID_TABLE_LENGTH	128

/* The OUI that is never assigned. A real one would make programs take that vendor's paths. */
#define NO_VENDOR		0xffffff

/* 4.096 us x 2^15 = 134 ms. The connection manager builds its timeouts on it. */
#define ACK_DELAY_CODE		15

static void describe_paging(struct ib_device_attr *attr)
{
	u32 messages = IB_ODP_SUPPORT_SEND | IB_ODP_SUPPORT_RECV | IB_ODP_SUPPORT_SRQ_RECV;

	attr->kernel_cap_flags |= IBK_ON_DEMAND_PAGING;
	attr->odp_caps.general_caps = IB_ODP_SUPPORT;
	attr->odp_caps.per_transport_caps.rc_odp_caps = MRC_PAGED_OPERATIONS;
	attr->odp_caps.per_transport_caps.uc_odp_caps = messages | IB_ODP_SUPPORT_WRITE;
	attr->odp_caps.per_transport_caps.ud_odp_caps = messages;
}

static int mrc_query_device(struct ib_device *device, struct ib_device_attr *attr,
			    struct ib_udata *udata)
{
	*attr = (struct ib_device_attr){
		.vendor_id = NO_VENDOR,
		.sys_image_guid = device->node_guid,
		.device_cap_flags = IB_DEVICE_CURR_QP_STATE_MOD | IB_DEVICE_PORT_ACTIVE_EVENT |
				    IB_DEVICE_SYS_IMAGE_GUID | IB_DEVICE_RC_RNR_NAK_GEN |
				    IB_DEVICE_SRQ_RESIZE | IB_DEVICE_MEM_MGT_EXTENSIONS |
				    IB_DEVICE_MEM_WINDOW | IB_DEVICE_MEM_WINDOW_TYPE_2B |
				    IB_DEVICE_FLUSH_GLOBAL,
		/* They are atomic for the CPUs too, but UCX uses none unless it reads just this. */
		.atomic_cap = IB_ATOMIC_HCA,
		.local_ca_ack_delay = ACK_DELAY_CODE,
		.max_pkeys = 1,

		.max_pd = MRC_MAX_PDS,
		.max_ah = MRC_MAX_HANDLES,
		.max_cq = MRC_MAX_CQS,
		.max_cqe = MRC_MAX_CQES,

		.max_mr = MRC_MAX_KEYS,
		.max_mw = MRC_MAX_KEYS,
		.max_mr_size = MRC_MAX_REGION,
		.page_size_cap = MRC_BLOCK_SIZES,
		.max_fast_reg_page_list_len = MRC_MAX_FAST_PAGES,

		.max_qp = MRC_MAX_QPS,
		.max_qp_wr = MRC_MAX_WRS,
		.max_send_sge = MRC_MAX_SGES,
		.max_recv_sge = MRC_MAX_SGES,
		.max_sge_rd = MRC_MAX_SGES,
		.max_qp_rd_atom = MRC_MAX_READS,
		.max_qp_init_rd_atom = MRC_MAX_READS,
		.max_res_rd_atom = MRC_MAX_QPS * MRC_MAX_READS,

		.max_srq = MRC_MAX_SRQS,
		.max_srq_wr = MRC_MAX_WRS,
		.max_srq_sge = MRC_MAX_SGES,

		.max_mcast_grp = MRC_MAX_MEMBERSHIPS,
		.max_mcast_qp_attach = MRC_MAX_MEMBERS,
		.max_total_mcast_qp_attach = MRC_MAX_MEMBERSHIPS,
	};
	if (MRC_PAGED_OPERATIONS)
		describe_paging(attr);
	return 0;
}

struct rate_factor {
	u16 code;
	u32 value;
};

/* InfiniBand states a speed as lanes times a lane's rate. This finds the nearest product. */
static void describe_speed(struct ib_port_attr *attr, u32 speed_mbps)
{
	static const struct rate_factor lanes_mbps[] = {
		{ IB_SPEED_NDR, 100000 }, { IB_SPEED_HDR, 50000 }, { IB_SPEED_EDR, 25000 },
		{ IB_SPEED_FDR, 14000 }, { IB_SPEED_QDR, 10000 }, { IB_SPEED_DDR, 5000 },
		{ IB_SPEED_SDR, 2500 },
	};
	static const struct rate_factor widths[] = {
		{ IB_WIDTH_4X, 4 }, { IB_WIDTH_8X, 8 }, { IB_WIDTH_1X, 1 }, { IB_WIDTH_2X, 2 },
		{ IB_WIDTH_12X, 12 },
	};
	const struct rate_factor *lane, *width;
	s64 least_error = S64_MAX;

	for (width = widths; width < widths + ARRAY_SIZE(widths); width++) {
		for (lane = lanes_mbps; lane < lanes_mbps + ARRAY_SIZE(lanes_mbps); lane++) {
			s64 error = abs((s64)lane->value * width->value - speed_mbps);

			if (error >= least_error)
				continue;
			least_error = error;
			attr->active_speed = lane->code;
			attr->active_width = width->code;
		}
	}
}

/* The port follows the netdev alone: programs drop every connection on a port error. */
static int mrc_query_port(struct ib_device *device, u32 port, struct ib_port_attr *attr)
{
	const struct mrc_net *net = mrc_transport_of(device)->net;
	bool active = netif_running(net->netdev);

	attr->state = active ? IB_PORT_ACTIVE : IB_PORT_DOWN;
	attr->phys_state = active ? IB_PORT_PHYS_STATE_LINK_UP : IB_PORT_PHYS_STATE_DISABLED;
	attr->max_mtu = ib_mtu_int_to_enum(MRC_MAX_PAYLOAD);
	attr->active_mtu = ib_mtu_int_to_enum(READ_ONCE(net->rdma_mtu));
	attr->max_msg_sz = MRC_MAX_MESSAGE;
	attr->gid_tbl_len = GID_TABLE_LENGTH;
	attr->pkey_tbl_len = 1;
	attr->max_vl_num = 1;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->ip_gids = true;
	describe_speed(attr, READ_ONCE(net->speed_mbps));
	return 0;
}

static int mrc_get_port_immutable(struct ib_device *device, u32 port,
				  struct ib_port_immutable *immutable)
{
	immutable->core_cap_flags = RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
	immutable->gid_tbl_len = GID_TABLE_LENGTH;
	immutable->pkey_tbl_len = 1;
	immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	return 0;
}

static enum rdma_link_layer mrc_get_link_layer(struct ib_device *device, u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

static int mrc_query_pkey(struct ib_device *device, u32 port, u16 index, u16 *pkey)
{
	if (index)
		return -EINVAL;
	*pkey = MRC_DEFAULT_PKEY;
	return 0;
}

static struct rdma_hw_stats *mrc_alloc_port_stats(struct ib_device *device, u32 port)
{
	struct rdma_stat_desc *names = mrc_rdma_of(device)->counter_names;
	unsigned int i;

	for (i = 0; i < MRC_COUNTERS; i++)
		names[i].name = mrc_counter_names[i];
	return rdma_alloc_hw_stats_struct(names, MRC_COUNTERS, RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static int mrc_get_stats(struct ib_device *device, struct rdma_hw_stats *stats, u32 port, int index)
{
	const struct mrc_net *net = mrc_transport_of(device)->net;
	unsigned int i;

	for (i = 0; i < MRC_COUNTERS; i++)
		stats->value[i] = mrc_counter_sum(net->counters, i);
	return MRC_COUNTERS;
}

static ssize_t model_show(struct device *device, struct device_attribute *attribute, char *text)
{
	return sysfs_emit(text, "%s\n", KBUILD_MODNAME);
}

/* Most drivers have these, and node_exporter 1.5 reports no device at all if one lacks them. */
static struct device_attribute board_id = __ATTR(board_id, 0444, model_show, NULL);
static struct device_attribute hca_type = __ATTR(hca_type, 0444, model_show, NULL);

static struct attribute *model_files[] = { &board_id.attr, &hca_type.attr, NULL };
static const struct attribute_group model_group = { .attrs = model_files };

const struct ib_device_ops mrc_attribute_ops = {
	.alloc_hw_port_stats = mrc_alloc_port_stats,
	.device_group = &model_group,
	.get_hw_stats = mrc_get_stats,
	.get_link_layer = mrc_get_link_layer,
	.get_port_immutable = mrc_get_port_immutable,
	.query_device = mrc_query_device,
	.query_pkey = mrc_query_pkey,
	.query_port = mrc_query_port,
};
