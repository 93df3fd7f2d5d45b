// SPDX-License-Identifier: GPL-2.0
#include <linux/jhash.h>
#include <net/ip.h>
#include <net/ip_tunnels.h>
#include <net/ipv6.h>
#include <net/tcp.h>

#include "frame/frame.h"
#include "frame/tcp.h"

/* Returns the length of the IP packet, or 0. */
static unsigned int read_ip(struct mrc_tcp_segment *segment, const struct sk_buff *skb)
{
	const struct ipv6hdr *ipv6;
	const struct iphdr *ipv4;
	struct ipv6hdr copy;

	/* With TCP's header, even an IPv4 packet is this long. */
	ipv6 = skb_header_pointer(skb, 0, sizeof(copy), &copy);
	ipv4 = (const struct iphdr *)ipv6;
	if (ipv6 && skb->protocol == htons(ETH_P_IPV6) && ipv6->nexthdr == IPPROTO_TCP) {
		segment->ip_header_size = sizeof(*ipv6);
		segment->flow = jhash_2words(ipv6_addr_hash(&ipv6->saddr),
					     ipv6_addr_hash(&ipv6->daddr), 0);
		return sizeof(*ipv6) + ntohs(ipv6->payload_len);
	}
	if (!ipv4 || skb->protocol != htons(ETH_P_IP) || ipv4->protocol != IPPROTO_TCP ||
	    ip_is_fragment(ipv4) || ipv4->ihl < 5)
		return 0;
	segment->ip_header_size = 4 * ipv4->ihl;
	segment->flow = jhash_2words((__force u32)ipv4->saddr, (__force u32)ipv4->daddr, 0);
	return ntohs(ipv4->tot_len);
}

bool mrc_tcp_read(struct mrc_tcp_segment *segment, const struct sk_buff *skb)
{
	unsigned int length = read_ip(segment, skb);
	const struct tcphdr *tcp;
	struct tcphdr copy;

	if (!length || length > skb->len)
		return false;
	tcp = skb_header_pointer(skb, segment->ip_header_size, sizeof(copy), &copy);
	if (!tcp || tcp->doff < 5 || segment->ip_header_size + 4 * tcp->doff > length)
		return false;
	segment->header_size = segment->ip_header_size + 4 * tcp->doff;
	segment->payload_size = length - segment->header_size;
	segment->flow = jhash_2words(ntohs(tcp->source), ntohs(tcp->dest), segment->flow);
	segment->seq = ntohl(tcp->seq);
	segment->end = segment->seq + segment->payload_size + tcp->syn + tcp->fin;
	segment->syn = tcp->syn;
	return true;
}

bool mrc_tcp_wrap(struct sk_buff *skb, const struct mrc_tcp_segment *segment,
		  struct mrc_envelope *envelope, struct mrc_header *header)
{
	unsigned int envelope_size = mrc_envelope_size(envelope);

	if (skb_cow_head(skb, HH_DATA_ALIGN(ETH_HLEN) + envelope_size + MRC_TCP_HEADER_SIZE))
		return false;
	skb_reset_mac_header(skb);
	skb_reset_network_header(skb);
	skb_set_transport_header(skb, segment->ip_header_size);
	if (iptunnel_handle_offloads(skb, SKB_GSO_UDP_TUNNEL))
		return false;
	skb_set_inner_protocol(skb, skb->protocol);
	skb_scrub_packet(skb, false);

	header->pkey = MRC_DEFAULT_PKEY;
	header->data.immediate = segment->end;
	mrc_header_write(__skb_push(skb, MRC_TCP_HEADER_SIZE), header);
	mrc_envelope_set_size(envelope, skb->len);
	mrc_envelope_write(__skb_push(skb, envelope_size), envelope);
	mrc_frame_describe(skb, envelope);
	/* To a queue that is fair to flows, it is not the queue pairs' flow on that path. */
	skb->hash = ~skb->hash;
	return true;
}
