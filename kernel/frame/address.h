/* SPDX-License-Identifier: GPL-2.0 */
/* Between the protocol's addresses and the kernel's. */
#ifndef MRC_FRAME_ADDRESS_H
#define MRC_FRAME_ADDRESS_H

#include <net/ipv6.h>

#include "proto/envelope.h"

static inline const struct in6_addr *mrc_address_in6(const union mrc_address *address)
{
	return (const struct in6_addr *)address;
}

static inline bool mrc_address_is_ipv4(const union mrc_address *address)
{
	return ipv6_addr_v4mapped(mrc_address_in6(address));
}

static inline __be32 mrc_address_ipv4(const union mrc_address *address)
{
	return mrc_address_in6(address)->s6_addr32[3];
}

/* Whether it can be another node's. */
static inline bool mrc_address_is_unicast(const union mrc_address *address)
{
	__be32 ipv4 = mrc_address_ipv4(address);
	int type = ipv6_addr_type(mrc_address_in6(address));

	if (mrc_address_is_ipv4(address))
		return !ipv4_is_zeronet(ipv4) && !ipv4_is_loopback(ipv4) &&
		       !ipv4_is_multicast(ipv4) && !ipv4_is_lbcast(ipv4);
	return (type & IPV6_ADDR_UNICAST) && !(type & IPV6_ADDR_LOOPBACK);
}

static inline void mrc_address_set_ipv4(union mrc_address *address, __be32 ipv4)
{
	ipv6_addr_set_v4mapped(ipv4, (struct in6_addr *)address);
}

/* @ipv6 is 16 bytes: an in6_addr or a GID. */
static inline void mrc_address_set(union mrc_address *address, const void *ipv6)
{
	memcpy(address, ipv6, sizeof(*address));
}

static inline bool mrc_address_is_multicast(const union mrc_address *address)
{
	if (mrc_address_is_ipv4(address))
		return ipv4_is_multicast(mrc_address_ipv4(address));
	return ipv6_addr_is_multicast(mrc_address_in6(address));
}

#endif
