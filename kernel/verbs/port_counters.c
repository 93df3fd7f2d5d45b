// SPDX-License-Identifier: GPL-2.0
/* InfiniBand's standard counters. The RDMA core fills ports/1/counters by asking for them in MADs. */
#include <rdma/ib_pma.h>

#include "fabric/plane.h"
#include "verbs/device.h"
#include "verbs/operations.h"

/* These are narrow, and stop when they are full. */
static void report_errors(const struct mrc_net *net, struct ib_pma_portcounters *counters)
{
	u64 damaged = mrc_counter_sum(net->counters, MRC_COUNT_RX_BAD_ICRC) +
		      mrc_counter_sum(net->counters, MRC_COUNT_RX_MALFORMED);
	u64 bad_keys = mrc_counter_sum(net->counters, MRC_COUNT_RX_BAD_PKEY);
	u64 waits = mrc_counter_sum(net->counters, MRC_COUNT_TX_WAITS);
	u64 refused = mrc_planes_total(net, MRC_PLANE_TX_REFUSED);

	counters->link_downed_counter = min_t(u32, READ_ONCE(net->plane_failures), U8_MAX);
	counters->port_rcv_errors = cpu_to_be16(min_t(u64, damaged, U16_MAX));
	counters->port_rcv_constraint_errors = min_t(u64, bad_keys, U8_MAX);
	counters->port_xmit_discards = cpu_to_be16(min_t(u64, refused, U16_MAX));
	counters->port_xmit_wait = cpu_to_be32(min_t(u64, waits, U32_MAX));
}

/* Data is counted in units of four bytes. */
static void report_traffic(const struct mrc_net *net, struct ib_pma_portcounters_ext *counters)
{
	counters->port_xmit_data = cpu_to_be64(mrc_planes_total(net, MRC_PLANE_TX_BYTES) / 4);
	counters->port_rcv_data = cpu_to_be64(mrc_planes_total(net, MRC_PLANE_RX_BYTES) / 4);
	counters->port_xmit_packets = cpu_to_be64(mrc_planes_total(net, MRC_PLANE_TX_PACKETS));
	counters->port_rcv_packets = cpu_to_be64(mrc_planes_total(net, MRC_PLANE_RX_PACKETS));
	counters->port_unicast_xmit_packets = counters->port_xmit_packets;
	counters->port_unicast_rcv_packets = counters->port_rcv_packets;
}

/* Every MAD that arrives is offered here too, with its @completion. Those are left alone. */
static int mrc_process_mad(struct ib_device *device, int flags, u32 port,
			   const struct ib_wc *completion, const struct ib_grh *grh,
			   const struct ib_mad *request, struct ib_mad *response, size_t *size,
			   u16 *pkey_index)
{
	const struct mrc_net *net = mrc_transport_of(device)->net;
	void *data = ((struct ib_pma_mad *)response)->data;
	__be16 attribute = request->mad_hdr.attr_id;

	if (completion || request->mad_hdr.mgmt_class != IB_MGMT_CLASS_PERF_MGMT)
		return IB_MAD_RESULT_SUCCESS;
	rcu_read_lock();
	if (attribute == IB_PMA_CLASS_PORT_INFO)
		((struct ib_class_port_info *)data)->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
	else if (attribute == IB_PMA_PORT_COUNTERS)
		report_errors(net, data);
	else if (attribute == IB_PMA_PORT_COUNTERS_EXT)
		report_traffic(net, data);
	rcu_read_unlock();
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

const struct ib_device_ops mrc_port_counter_ops = {
	.process_mad = mrc_process_mad,
};
