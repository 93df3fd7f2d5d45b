// SPDX-License-Identifier: GPL-2.0
/*
 * The output port of a switch, for the lab only: Linux has no qdisc that trims.
 *
 * Two queues share one line rate, and the priority queue always goes first. The
 * depth of the data queue decides which packets are marked as they leave, and which
 * are trimmed or dropped as they come. An idle port cuts through, adding no delay.
 *
 * tc cannot pass options to a qdisc that it does not know, so a new port copies the
 * module's parameters. Its counters are in /proc/net/lab_ports.
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file_net.h>
#include <net/dsfield.h>
#include <net/inet_ecn.h>
#include <net/pkt_sched.h>
/* For skb_gso_segment(), whose own header Linux 6.1 lacks. */
#include <net/udp.h>

/* Outer IPv6, an SRH, inner IPv6, and UDP up to the end of MRC's timestamp. */
#define TRIMMED_SIZE		(40 + 24 + 40 + 28)
#define PRIORITY_LIMIT_BYTES	(1 << 20)

struct port_settings {
	u64 priority_dscps;
	u32 rate_kbps;
	u32 mark_from_bytes;
	u32 mark_all_bytes;
	u32 limit_bytes;
	int trimmed_dscp;
};

static struct port_settings next_port;
module_param_named(priority_dscps, next_port.priority_dscps, ullong, 0644);
MODULE_PARM_DESC(priority_dscps, "A bit for each DSCP that takes the priority queue");
module_param_named(rate_kbps, next_port.rate_kbps, uint, 0644);
MODULE_PARM_DESC(rate_kbps, "The line rate");
module_param_named(mark_from_bytes, next_port.mark_from_bytes, uint, 0644);
MODULE_PARM_DESC(mark_from_bytes, "The depth at which the chance of a mark starts to rise");
module_param_named(mark_all_bytes, next_port.mark_all_bytes, uint, 0644);
MODULE_PARM_DESC(mark_all_bytes, "The depth from which every packet is marked");
module_param_named(limit_bytes, next_port.limit_bytes, uint, 0644);
MODULE_PARM_DESC(limit_bytes, "The depth at which the data queue is full");
module_param_named(trimmed_dscp, next_port.trimmed_dscp, int, 0644);
MODULE_PARM_DESC(trimmed_dscp, "The DSCP of what a full queue trims; -1 to drop instead");

struct queue {
	struct sk_buff_head packets;
	u32 bytes;
};

/* Under the qdisc's lock. */
struct port {
	struct port_settings settings;
	struct queue priority;
	struct queue data;
	struct qdisc_watchdog watchdog;
	u64 idle_ns;		/* when the line has finished with the latest packet */
	u64 data_bytes;		/* sent from the data queue */
	u64 marked;
	u64 trimmed;
	u32 deepest_bytes;
};

/* Returns the outermost IP header's DSCP, having made that header writable; or -1. */
static int open_ip_header(struct sk_buff *skb)
{
	unsigned int offset = skb_network_offset(skb);

	if (skb->protocol == htons(ETH_P_IPV6) &&
	    !skb_ensure_writable(skb, offset + sizeof(struct ipv6hdr)))
		return ipv6_get_dsfield(ipv6_hdr(skb)) >> 2;
	if (skb->protocol == htons(ETH_P_IP) &&
	    !skb_ensure_writable(skb, offset + sizeof(struct iphdr)))
		return ipv4_get_dsfield(ip_hdr(skb)) >> 2;
	return -1;
}

/* As in a real switch, only the outermost header learns of the new length. */
static bool trim(struct sk_buff *skb, u8 dscp)
{
	unsigned int offset = skb_network_offset(skb);
	unsigned int size = min_t(unsigned int, skb->len - offset, TRIMMED_SIZE);

	if (pskb_trim(skb, offset + size))
		return false;
	skb->ip_summed = CHECKSUM_NONE;
	if (skb->protocol == htons(ETH_P_IPV6)) {
		ipv6_hdr(skb)->payload_len = htons(size - sizeof(struct ipv6hdr));
		ipv6_change_dsfield(ipv6_hdr(skb), INET_ECN_MASK, dscp << 2);
	} else {
		csum_replace2(&ip_hdr(skb)->check, ip_hdr(skb)->tot_len, htons(size));
		ip_hdr(skb)->tot_len = htons(size);
		ipv4_change_dsfield(ip_hdr(skb), INET_ECN_MASK, dscp << 2);
	}
	return true;
}

/* Returns NULL if the packet is to be dropped. */
static struct queue *choose_queue(struct port *port, struct sk_buff *skb)
{
	const struct port_settings *settings = &port->settings;
	int dscp = open_ip_header(skb);

	if (dscp >= 0 && !(settings->priority_dscps & BIT_ULL(dscp))) {
		if (port->data.bytes < settings->limit_bytes)
			return &port->data;
		if (settings->trimmed_dscp < 0 || !trim(skb, settings->trimmed_dscp))
			return NULL;
		port->trimmed++;
	}
	return port->priority.bytes < PRIORITY_LIMIT_BYTES ? &port->priority : NULL;
}

static void admit(struct sk_buff *skb, struct Qdisc *sch, struct sk_buff **to_free)
{
	struct port *port = qdisc_priv(sch);
	struct queue *queue = choose_queue(port, skb);

	if (!queue) {
		qdisc_drop(skb, sch, to_free);
		return;
	}
	qdisc_skb_cb(skb)->pkt_len = skb->len;
	__skb_queue_tail(&queue->packets, skb);
	queue->bytes += skb->len;
	qdisc_qstats_backlog_inc(sch, skb);
	sch->q.qlen++;
	port->deepest_bytes = max(port->deepest_bytes, port->data.bytes);
}

/* veth carries a GSO buffer whole, where a wire would carry its packets. */
static int port_enqueue(struct sk_buff *skb, struct Qdisc *sch, struct sk_buff **to_free)
{
	struct port *port = qdisc_priv(sch);
	struct sk_buff *segments, *next;

	/* Over veth it may still be charged to its sender, who has no view into a real switch. */
	skb_orphan(skb);
	/* A line that stood idle has saved nothing up. One whose timer is late catches up. */
	if (!sch->q.qlen)
		port->idle_ns = max(port->idle_ns, ktime_get_ns());
	if (!skb_is_gso(skb)) {
		admit(skb, sch, to_free);
		return NET_XMIT_SUCCESS;
	}
	segments = skb_gso_segment(skb, netif_skb_features(skb) & ~NETIF_F_GSO_MASK);
	if (IS_ERR_OR_NULL(segments))
		return qdisc_drop(skb, sch, to_free);
	consume_skb(skb);
	skb_list_walk_safe(segments, skb, next) {
		skb_mark_not_on_list(skb);
		admit(skb, sch, to_free);
	}
	return NET_XMIT_SUCCESS;
}

static bool deserves_mark(const struct port *port)
{
	u32 from = port->settings.mark_from_bytes, all = port->settings.mark_all_bytes;
	u32 depth = port->data.bytes;

	return depth >= all ||
	       (depth > from && reciprocal_scale(get_random_u32(), all - from) < depth - from);
}

static struct sk_buff *port_dequeue(struct Qdisc *sch)
{
	struct port *port = qdisc_priv(sch);
	struct queue *queue = port->priority.bytes ? &port->priority : &port->data;
	struct sk_buff *skb;

	if (!queue->bytes)
		return NULL;
	if (ktime_get_ns() < port->idle_ns) {
		qdisc_watchdog_schedule_ns(&port->watchdog, port->idle_ns);
		return NULL;
	}
	skb = __skb_dequeue(&queue->packets);
	queue->bytes -= skb->len;
	qdisc_qstats_backlog_dec(sch, skb);
	sch->q.qlen--;
	/* qdisc_bstats_update() would count each segment of a GSO buffer as all of them. */
	_bstats_update(&sch->bstats, skb->len, 1);
	port->idle_ns += div_u64((u64)skb->len * BITS_PER_BYTE * NSEC_PER_MSEC,
				 port->settings.rate_kbps);
	if (queue == &port->data) {
		port->data_bytes += skb->len;
		port->marked += deserves_mark(port) && INET_ECN_set_ce(skb);
	}
	return skb;
}

static int port_init(struct Qdisc *sch, struct nlattr *options, struct netlink_ext_ack *extack)
{
	struct port *port = qdisc_priv(sch);

	__skb_queue_head_init(&port->priority.packets);
	__skb_queue_head_init(&port->data.packets);
	qdisc_watchdog_init(&port->watchdog, sch);
	port->settings = next_port;
	if (sch->parent != TC_H_ROOT) {
		NL_SET_ERR_MSG(extack, "lab_port must be the root qdisc");
		return -EOPNOTSUPP;
	}
	if (!port->settings.rate_kbps || port->settings.trimmed_dscp > 63) {
		NL_SET_ERR_MSG(extack, "lab_port needs a rate_kbps, and a trimmed_dscp below 64");
		return -EINVAL;
	}
	return 0;
}

static void port_reset(struct Qdisc *sch)
{
	struct port *port = qdisc_priv(sch);

	qdisc_watchdog_cancel(&port->watchdog);
	__skb_queue_purge(&port->priority.packets);
	__skb_queue_purge(&port->data.packets);
	port->priority.bytes = 0;
	port->data.bytes = 0;
}

static struct Qdisc_ops port_ops __read_mostly = {
	.id = "lab_port",
	.priv_size = sizeof(struct port),
	.enqueue = port_enqueue,
	.dequeue = port_dequeue,
	.peek = qdisc_peek_dequeued,
	.init = port_init,
	.reset = port_reset,
	.destroy = port_reset,
	.owner = THIS_MODULE,
};

static int show_ports(struct seq_file *file, void *unused)
{
	struct net_device *netdev;

	seq_puts(file, "port data_bytes marked trimmed dropped deepest_bytes\n");
	rtnl_lock();
	for_each_netdev(seq_file_single_net(file), netdev) {
		struct Qdisc *sch = rtnl_dereference(netdev->qdisc);
		const struct port *port = qdisc_priv(sch);

		if (sch->ops == &port_ops)
			seq_printf(file, "%s %llu %llu %llu %u %u\n", netdev->name,
				   port->data_bytes, port->marked, port->trimmed, sch->qstats.drops,
				   port->deepest_bytes);
	}
	rtnl_unlock();
	return 0;
}

static int __net_init add_listing(struct net *net)
{
	return proc_create_net_single("lab_ports", 0444, net->proc_net, show_ports, NULL) ?
	       0 : -ENOMEM;
}

static void __net_exit remove_listing(struct net *net)
{
	remove_proc_entry("lab_ports", net->proc_net);
}

static struct pernet_operations listing_ops = {
	.init = add_listing,
	.exit = remove_listing,
};

static int __init lab_port_init(void)
{
	int err = register_pernet_subsys(&listing_ops);

	if (err)
		return err;
	err = register_qdisc(&port_ops);
	if (err)
		unregister_pernet_subsys(&listing_ops);
	return err;
}

static void __exit lab_port_exit(void)
{
	unregister_qdisc(&port_ops);
	unregister_pernet_subsys(&listing_ops);
}

module_init(lab_port_init);
module_exit(lab_port_exit);
MODULE_DESCRIPTION("A switch port that marks and trims, for mrc's lab");
MODULE_LICENSE("GPL");
