/* SPDX-License-Identifier: GPL-2.0 */
/* ARP and IPv6 neighbour discovery on the wire, as one kind of message. */
#ifndef MRC_FABRIC_LINK_MESSAGES_H
#define MRC_FABRIC_LINK_MESSAGES_H

#include "fabric/label.h"

/* Who has @subject, or that the sender has. Its family decides the protocol. */
struct mrc_link_message {
	union mrc_address subject;
	union mrc_address asker;	/* may be unspecified; of an announcement, unused */
	struct mrc_label label;		/* of an answer, if it is valid */
	u8 mac[ETH_ALEN];		/* of one that has arrived: the sender's, if valid */
	bool is_answer;
	bool solicited;			/* an answer that is no announcement */
	bool overrides;
};

/* Returns false if @skb is neither protocol, or is unsound. */
bool mrc_link_message_read(struct mrc_link_message *message, const struct sk_buff *skb);

/* Sends it to all who may care if @to_mac is NULL. */
void mrc_link_message_send(struct net_device *port, const u8 *to_mac,
			   const struct mrc_link_message *message);

/* Has it arrive on @netdev instead. */
void mrc_link_message_deliver(struct net_device *netdev, const u8 *from_mac, const u8 *to_mac,
			      const struct mrc_link_message *message);

#endif
