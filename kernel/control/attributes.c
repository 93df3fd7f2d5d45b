// SPDX-License-Identifier: GPL-2.0
#include "control/attributes.h"
#include "fabric/routes.h"
#include "peer/peer.h"

union mrc_address mrc_nla_get_address(const struct nlattr *attribute)
{
	union mrc_address address;

	if (nla_len(attribute) == sizeof(__be32))
		mrc_address_set_ipv4(&address, nla_get_in_addr(attribute));
	else
		mrc_address_set(&address, nla_data(attribute));
	return address;
}

int mrc_nla_put_address(struct sk_buff *message, int type, const union mrc_address *address)
{
	if (mrc_address_is_ipv4(address))
		return nla_put_in_addr(message, type, mrc_address_ipv4(address));
	return mrc_nla_put_bits(message, type, address);
}

int mrc_nla_put_counter(struct sk_buff *message, const char *name, u64 value)
{
	struct nlattr *nest = nla_nest_start(message, MRC_A_COUNTER);

	if (!nest || nla_put_string(message, MRC_A_COUNTER_NAME, name) ||
	    nla_put_u64_64bit(message, MRC_A_COUNTER_VALUE, value, MRC_A_COUNTER_PAD))
		return -EMSGSIZE;
	nla_nest_end(message, nest);
	return 0;
}

int mrc_read_cpus(struct cpumask *cpus, const struct nlattr *attribute,
		  struct netlink_ext_ack *extack)
{
	const u32 *words = nla_data(attribute);
	unsigned int cpu;

	if (nla_len(attribute) % sizeof(u32)) {
		NL_SET_ERR_MSG_ATTR(extack, attribute, "a mask of CPUs must be whole 32-bit words");
		return -EINVAL;
	}
	cpumask_clear(cpus);
	for (cpu = 0; cpu < nla_len(attribute) * BITS_PER_BYTE; cpu++) {
		if (!(words[cpu / 32] & BIT(cpu % 32)))
			continue;
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu)) {
			NL_SET_ERR_MSG(extack,
				       "the list has a CPU that this machine cannot have: see 'lscpu'");
			return -ERANGE;
		}
		__cpumask_set_cpu(cpu, cpus);
	}
	if (cpumask_intersects(cpus, cpu_online_mask))
		return 0;
	NL_SET_ERR_MSG(extack, "none of these CPUs is online: see 'lscpu'");
	return -EINVAL;
}

int mrc_nla_put_cpus(struct sk_buff *message, const struct cpumask *cpus)
{
	struct nlattr *attribute =
		nla_reserve(message, MRC_A_PLANE_CPUS, BITS_TO_U32(nr_cpu_ids) * sizeof(u32));

	if (!attribute)
		return -EMSGSIZE;
	bitmap_to_arr32(nla_data(attribute), cpumask_bits(cpus), nr_cpu_ids);
	return 0;
}

int mrc_read_prefix(struct mrc_prefix *prefix, struct genl_info *info)
{
	struct in6_addr masked;
	bool ipv4;

	if (GENL_REQ_ATTR_CHECK(info, MRC_A_ROUTE_PREFIX) ||
	    GENL_REQ_ATTR_CHECK(info, MRC_A_ROUTE_PREFIX_LEN))
		return -EINVAL;
	ipv4 = nla_len(info->attrs[MRC_A_ROUTE_PREFIX]) == sizeof(__be32);
	prefix->address = mrc_nla_get_address(info->attrs[MRC_A_ROUTE_PREFIX]);
	prefix->length = nla_get_u8(info->attrs[MRC_A_ROUTE_PREFIX_LEN]) +
			 (ipv4 ? MRC_IPV4_PREFIX_OFFSET : 0);
	if (prefix->length > 128) {
		GENL_SET_ERR_MSG(info, "the prefix is longer than its address");
		return -EINVAL;
	}
	if (ipv4 != mrc_address_is_ipv4(&prefix->address)) {
		GENL_SET_ERR_MSG(info, "give an IPv4 prefix as such, not mapped into IPv6");
		return -EINVAL;
	}
	ipv6_addr_prefix(&masked, mrc_address_in6(&prefix->address), prefix->length);
	if (!ipv6_addr_equal(&masked, mrc_address_in6(&prefix->address))) {
		GENL_SET_ERR_MSG(info, "the prefix has bits set beyond its length");
		return -EINVAL;
	}
	return 0;
}

int mrc_nla_put_prefix(struct sk_buff *message, const struct mrc_prefix *prefix)
{
	unsigned int offset = mrc_address_is_ipv4(&prefix->address) ? MRC_IPV4_PREFIX_OFFSET : 0;

	return mrc_nla_put_address(message, MRC_A_ROUTE_PREFIX, &prefix->address) ?:
	       nla_put_u8(message, MRC_A_ROUTE_PREFIX_LEN, prefix->length - offset);
}

int mrc_read_ends(struct mrc_peer_key *ends, const struct mrc_net *net,
		  struct nlattr *const *attributes, struct netlink_ext_ack *extack)
{
	const struct nlattr *local = attributes[MRC_A_LOCAL_ADDRESS];
	const struct nlattr *peer = attributes[MRC_A_PEER_ADDRESS];
	bool owned;

	if (local && peer)
		*ends = (struct mrc_peer_key){ mrc_nla_get_address(local),
					       mrc_nla_get_address(peer) };
	if (!local || !peer ||
	    mrc_address_is_ipv4(&ends->local) != mrc_address_is_ipv4(&ends->remote)) {
		NL_SET_ERR_MSG(extack, "give the local address and the peer's, of one family");
		return -EINVAL;
	}
	rcu_read_lock();
	owned = mrc_net_owns(net, &ends->local);
	rcu_read_unlock();
	if (owned)
		return 0;
	NL_SET_ERR_MSG(extack, "the device is down, or the local address is not one of its own");
	return -EADDRNOTAVAIL;
}
