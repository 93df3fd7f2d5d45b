/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink family that configures and shows mrc devices.
 *
 * Every command acts in the sender's network namespace. Commands that change
 * something need CAP_NET_ADMIN in the initial user namespace. A refusal carries
 * its reason in an extended ACK and changes nothing, except that a profile may
 * keep what came before a bad edit. The _GET commands are dumps, one message for
 * each object, of one device if MRC_A_DEV_NAME is given and otherwise of all.
 *
 * In a pod, a macvlan or ipvlan link stands for the device beneath it. It lists
 * the device and its planes, and the paths and queue pairs of its own addresses.
 *
 * An "address" is 4 bytes of IPv4 or 16 of IPv6, in network order. Numbers are
 * in host order. Values in this file never change; new ones are appended.
 */
#ifndef _UAPI_MRC_NETLINK_H
#define _UAPI_MRC_NETLINK_H

#define MRC_GENL_NAME		"mrc"
#define MRC_GENL_VERSION	1

/* The multicast group. Its messages are those of MRC_CMD_EVENT_GET. */
#define MRC_GENL_EVENTS		"events"

/* The most probes in one MRC_CMD_PROBE, and the longest that it waits. */
#define MRC_MAX_PROBES		256
#define MRC_MAX_PROBE_WAIT_US	10000000

/* In MRC_A_PROBE_RTTS, in place of a time. */
#define MRC_PROBE_LOST		0
#define MRC_PROBE_NOT_SENT	0xffffffff

#define MRC_MAX_DENIALS		1024

/* Bucket i counts the round trips up to MRC_RTT_FIRST_BOUND_NS << i that no earlier one does. */
#define MRC_RTT_BUCKETS		21
#define MRC_RTT_FIRST_BOUND_NS	1024

enum mrc_command {
	MRC_CMD_UNSPEC,
	MRC_CMD_DEV_NEW,	/* DEV_NAME, any settings */
	MRC_CMD_DEV_DEL,	/* DEV_NAME */
	MRC_CMD_DEV_SET,	/* DEV_NAME, any settings */
	MRC_CMD_DEV_GET,
	MRC_CMD_PLANE_NEW,	/* DEV_NAME, PORT_NAME, [PLANE_INDEX], [PLANE_VIA], [PLANE_CPUS] */
	MRC_CMD_PLANE_DEL,	/* DEV_NAME, PORT_NAME */
	MRC_CMD_PLANE_SET,	/* DEV_NAME, PORT_NAME, [PLANE_DRAINED], [PLANE_CPUS] */
	MRC_CMD_PLANE_GET,
	MRC_CMD_ROUTE_NEW,	/* DEV_NAME, ROUTE_*; the masks and UPLINKS are optional */
	MRC_CMD_ROUTE_DEL,	/* DEV_NAME, ROUTE_PREFIX, ROUTE_PREFIX_LEN */
	MRC_CMD_ROUTE_GET,
	MRC_CMD_PATH_GET,
	MRC_CMD_QP_GET,
	MRC_CMD_PATH_PREVIEW,	/* DEV_NAME, LOCAL_ADDRESS, PEER_ADDRESS; dumps paths, makes none */
	MRC_CMD_DENIAL_NEW,	/* DEV_NAME, one or more selectors */
	MRC_CMD_DENIAL_DEL,	/* the same */
	MRC_CMD_DENIAL_GET,
	MRC_CMD_EVENT_GET,	/* the recent ones, oldest first */
	MRC_CMD_PROBE,		/* DEV_NAME, both addresses, PROBE_WAIT_US, PROBE...; privileged */
	MRC_CMD_PROFILE_SET,	/* DEV_NAME, PROFILE_KIND, PROFILE_ID, whatever is to change */
	MRC_CMD_PROFILE_GET,	/* [PROFILE_KIND], [PROFILE_ID]; all but those in INIT */

	__MRC_CMD_COUNT
};

enum mrc_attribute {
	MRC_A_UNSPEC,
	MRC_A_PAD,
	MRC_A_DEV_NAME,		/* string: the netdev; in every message */
	MRC_A_COUNTER,		/* nest of mrc_counter_attribute, repeated; device, plane, QP */

	/* A device: its state */
	MRC_A_DEV_RDMA_NAME,	/* string; absent while there is no RDMA device */
	MRC_A_DEV_UP,		/* u8, 0 or 1 */
	MRC_A_DEV_PLANES,	/* u32 */
	MRC_A_DEV_PLANES_UP,	/* u32 */
	MRC_A_DEV_RDMA_MTU,	/* u32, bytes of payload in a packet */
	MRC_A_MTU,		/* u32, bytes; device and plane */
	MRC_A_SPEED_MBPS,	/* u32; device (the sum) and plane (0 if unknown) */

	/* A device: its settings, each a u32 */
	MRC_A_DEV_UDP_PORT,	/* 1 to 65535 */
	MRC_A_DEV_BURST,	/* packets that share a path and a GSO buffer, 1 to 16 */
	MRC_A_DEV_PATHS,	/* paths to each peer, 1 to 256 */
	MRC_A_DEV_BASE_RTT_US,	/* the idle round trip, up to 1 s; 0 to measure it */
	MRC_A_DEV_DSCP_DATA,	/* 0 to 63, as are the next two */
	MRC_A_DEV_DSCP_RESEND,
	MRC_A_DEV_DSCP_CONTROL,

	/* A plane */
	MRC_A_PORT_NAME,	/* string: the Ethernet port */
	MRC_A_PLANE_INDEX,	/* u32, 0 to 15; plane and path */
	MRC_A_PLANE_VIA,	/* address of the next hop; optional */
	MRC_A_PLANE_DRAINED,	/* u8, 0 or 1 */
	MRC_A_PLANE_STATE,	/* u8, enum mrc_plane_state */

	/*
	 * A route. A path's outer destination is BASE with three numbers written
	 * into the bits of their masks, lowest bit last: the plane's index, the
	 * uplink, and the low bits of the peer's address.
	 */
	MRC_A_ROUTE_PREFIX,	/* address */
	MRC_A_ROUTE_PREFIX_LEN,	/* u8 */
	MRC_A_ROUTE_BASE,	/* 16 bytes, as are the three masks */
	MRC_A_ROUTE_PLANE_MASK,
	MRC_A_ROUTE_UPLINK_MASK,
	MRC_A_ROUTE_HOST_MASK,
	MRC_A_ROUTE_UPLINKS,	/* u32, 1 to 4096; default 1 */

	/* A path or a connected QP */
	MRC_A_LOCAL_ADDRESS,	/* address */
	MRC_A_PEER_ADDRESS,	/* address */
	MRC_A_RTT_NS,		/* u64; absent until measured */

	/* A path */
	MRC_A_PATH_SLOT,	/* u32: its number within the plane */
	MRC_A_PATH_ENTROPY,	/* u32: flow label bits 15..0, then UDP source port */
	MRC_A_PATH_SRV6,	/* 16 bytes: the outer destination; absent if bare */
	MRC_A_PATH_STATE,	/* u8, enum mrc_path_state */
	MRC_A_PATH_LOSSES,	/* u64: data packets lost on it */

	/* A queue pair */
	MRC_A_QP_NUMBER,	/* u32 */
	MRC_A_QP_TYPE,		/* u8, numbered as enum ibv_qp_type; 1 is GSI */
	MRC_A_QP_STATE,		/* u8, numbered as enum ibv_qp_state */
	MRC_A_QP_PEER_NUMBER,	/* u32; this and the rest only once connected */
	MRC_A_QP_PATH_MTU,	/* u32, bytes */
	MRC_A_QP_WINDOW,	/* u32, bytes */
	MRC_A_QP_IN_FLIGHT,	/* u32, bytes */

	/* More settings, each a u32 */
	MRC_A_DEV_DSCP_TRIMMED,		/* what a switch writes when it trims; 0 to 63 */
	MRC_A_DEV_DSCP_TRIMMED_LAST_HOP,
	MRC_A_DEV_TIMESTAMPS,		/* 0 or 1: requests carry their send time */
	MRC_A_DEV_QUICK_ADAPT,		/* 0 or 1 */

	/* NSCC's parameters: settings in which 0 means automatic. Times go up to 1 s. */
	MRC_A_DEV_LINE_RATE_MBPS,
	MRC_A_DEV_TARGET_DELAY_US,
	MRC_A_DEV_MAX_WINDOW,		/* bytes, as are the next three */
	MRC_A_DEV_FAIR_INCREASE,
	MRC_A_DEV_ETA,
	MRC_A_DEV_ADJUST_BYTES,
	MRC_A_DEV_ADJUST_PERIOD_US,
	MRC_A_DEV_FAST_SCALE,		/* thousandths, up to 8000 */
	MRC_A_DEV_GAMMA,		/* thousandths, up to 1000, as is the next */
	MRC_A_DEV_MIN_DECREASE_FACTOR,
	MRC_A_DEV_ADAPT_GATE,		/* a shift, up to 31 */
	MRC_A_DEV_ADAPT_DELAY_US,

	/* A route's second template, for the one entry of an SRH. Optional; 16 bytes each. */
	MRC_A_ROUTE_SRH_BASE,
	MRC_A_ROUTE_SRH_PLANE_MASK,
	MRC_A_ROUTE_SRH_UPLINK_MASK,
	MRC_A_ROUTE_SRH_HOST_MASK,
	MRC_A_PATH_SRH,			/* 16 bytes: that entry; absent without an SRH */

	/*
	 * More of a path. A denial's selectors are PLANE_INDEX, PATH_UPLINK, PATH_SLOT,
	 * and ROUTE_PREFIX with ROUTE_PREFIX_LEN for the peers.
	 */
	MRC_A_PATH_UPLINK,	/* u32; absent unless its route has an uplink mask */
	MRC_A_PATH_SENT,	/* u64: data packets */
	MRC_A_PATH_MTU_HOLE,	/* flag: small probes pass, and full-size ones do not */
	MRC_A_STATE_AGE_MS,	/* u64: how long a path or plane has been in its state */

	/* More of a plane: the round trips of the data that it carried */
	MRC_A_RTT_BUCKETS,	/* MRC_RTT_BUCKETS times u64 */
	MRC_A_RTT_SUM_NS,	/* u64 */

	/* More of a queue pair */
	MRC_A_QP_PID,		/* u32, if the reader can see it; multicast has the initial ids */
	MRC_A_QP_PROCESS,	/* string; absent for the kernel's */
	MRC_A_QP_ERROR,		/* u8, enum mrc_qp_error; with the next two, once it failed */
	MRC_A_QP_ERROR_STATUS,	/* u8, as enum ibv_wc_status; 0 if no request is to blame */
	MRC_A_QP_ERROR_WAIT_MS,	/* u32: how long it had waited, if it gave up */

	/* An event. The attributes of its path, plane or queue pair follow. */
	MRC_A_EVENT_NUMBER,	/* u64, counting from 1 on each device; a gap means lost events */
	MRC_A_EVENT_TIME_NS,	/* u64, since 1970 */
	MRC_A_EVENT_KIND,	/* u8, enum mrc_event_kind */

	/* Probes. Those to the local address are not answered: they come back themselves. */
	MRC_A_PROBE,		/* nests of PLANE_INDEX, PATH_SLOT, [PATH_SRV6], [the next] */
	MRC_A_PROBE_FULL_SIZE,	/* flag: as long as a full data packet */
	MRC_A_PROBE_WAIT_US,	/* u32: for answers, after the last has left */
	MRC_A_PROBE_RTTS,	/* the reply: a u32 of nanoseconds for each probe */

	/* A profile; mrc_profile.h has the types. Paths and EV events name theirs by PROFILE_ID. */
	MRC_A_PROFILE_KIND,		/* u8, enum mrc_profile_kind */
	MRC_A_PROFILE_ID,		/* u64 */
	MRC_A_PROFILE_STATE,		/* u8, enum mrc_profile_state, as is the next */
	MRC_A_PROFILE_EXPECTED_STATE,	/* refuses a change unless this is the present one */
	MRC_A_PROFILE_MODE,		/* u8, enum mrc_profile_mode */
	MRC_A_PROFILE_USERS,		/* u32: queue pairs; of a format, online EV profiles */
	MRC_A_PROFILE_WIDTHS,		/* a format's: a u8 of bits for each field */
	MRC_A_PROFILE_CC,		/* a CC profile's: struct mrc_cc_config */
	MRC_A_PROFILE_FORMAT_ID,	/* u64; this and the rest are an EV profile's */
	MRC_A_PROFILE_EV_COUNT,		/* u32 */
	MRC_A_PROFILE_MIN_ACTIVE,	/* u32: no EV is called bad unless more are good */
	MRC_A_PROFILE_EVENTS,		/* u32: a bit for each enum mrc_ev_state to report */
	MRC_A_PROFILE_FIELDS,		/* array of struct mrc_ev_field */
	MRC_A_PROFILE_EDITS,		/* array of struct mrc_ev_edit; those before a bad one stay */
	MRC_A_PROFILE_EVS,		/* array of struct mrc_ev; goes on in messages with no STATE */
	MRC_A_EV,			/* struct mrc_ev; in an event or a probe */
	MRC_A_EVENT_EV_NUMBER,		/* u64: as EVENT_NUMBER, counting EV events alone */

	/*
	 * More of probes. A nest may have its own PEER_ADDRESS, with IPv4 mapped into 16 bytes,
	 * and an EV, as on the wire, with the PROFILE_MODE of its format. DEV_DSCP_DATA beside
	 * the nests sets their class.
	 */
	MRC_A_PROBE_ID,		/* u16, in a nest: the request's id on the wire */
	MRC_A_PROBE_PORT_MASK,	/* u32, in a nest: send this Port Status Update instead */
	MRC_A_PROBE_SENT_NS,	/* the reply: a u64 for each probe, on the monotonic clock */
	MRC_A_PROBE_PLANES,	/* the reply: a u8 for each, the plane that brought its answer */

	/*
	 * More of a plane: the CPUs that may build its frames, of which some may be offline.
	 * In a request, an empty PLANE_CPUS asks for the default.
	 */
	MRC_A_PLANE_CPUS,	/* array of u32: bit b of word w is CPU 32 w + b */
	MRC_A_PLANE_CPUS_CHOSEN, /* flag: they are not the default */

	/* u32: what a path's plane delivers to its peer; absent unless far less than it should */
	MRC_A_PATH_SLOW_MBPS,

	MRC_A_DEV_EQUAL_TURNS,	/* a u32 setting, 0 or 1: planes are not chosen by their speed */
	MRC_A_DEV_PIN_CLASSES,	/* the same: the DSCPs that programs ask for are overruled */

	MRC_A_DEV_MAC_DERIVED,	/* flag: making the device anew would give it the same MAC address */
	MRC_A_PLANE_MISSING,	/* flag: its port does not exist at present, and so it is down */
	MRC_A_PATH_UNRESOLVED,	/* flag: it does not work, and its next hop's link address is unknown */
	MRC_A_PATH_UNANSWERED,	/* flag: its peer has been probed, and has never answered */

	/* The latest node that did something differently in the last ten minutes; each optional */
	MRC_A_DEV_ROCE_PEER,		/* address: it sent plain RoCE */
	MRC_A_DEV_UDP_PORT_PEER,	/* address */
	MRC_A_DEV_PEER_UDP_PORT,	/* u32: that node's */
	MRC_A_DEV_RDMA_MTU_PEER,	/* address */
	MRC_A_DEV_PEER_RDMA_MTU,	/* u32: that node's, or its queue pair's */

	MRC_A_DEV_HOST_NAME,		/* string, in a pod: the netdev beneath its link */
	MRC_A_DEV_RDMA_ELSEWHERE,	/* flag: the RDMA device is another namespace's alone */

	MRC_A_DEV_CONTROL_PKEY,	/* a u32 setting: of SACKs, NACKs, probes and endpoint operations */
	MRC_A_ROUTE_ROCE,	/* flag: its peers speak plain RoCE v2, and its template is all zeros */
	MRC_A_PATH_ON_LINK,	/* flag: no router lies before its plain RoCE peer */

	__MRC_A_COUNT
};

enum mrc_counter_attribute {
	MRC_A_COUNTER_UNSPEC,
	MRC_A_COUNTER_PAD,
	MRC_A_COUNTER_NAME,	/* string, in lower case with underscores */
	MRC_A_COUNTER_VALUE,	/* u64 */

	__MRC_A_COUNTER_COUNT
};

enum mrc_plane_state {
	MRC_PLANE_UP,
	MRC_PLANE_DOWN,		/* the port is down, has no carrier, or its MTU is too small */
	MRC_PLANE_DRAINED,	/* receives, but sends no data */
	MRC_PLANE_REMOVED,	/* only in events */
};

enum mrc_path_state {
	MRC_PATH_STATE_GOOD,
	MRC_PATH_STATE_SUSPECT,	/* lost a packet; avoided while probes decide */
	MRC_PATH_STATE_BAD,	/* its probes fail while other paths answer */
	MRC_PATH_STATE_DOWN,	/* its plane is down or drained at either end, or leads elsewhere */
	MRC_PATH_STATE_DENIED,	/* by the operator */
	MRC_PATH_STATE_SKIPPED,	/* good, but it has just met congestion and sits out a turn */
	MRC_PATH_STATE_SPARE,	/* only in events: no longer needed to stand in for another */
};

enum mrc_event_kind {
	MRC_EVENT_PATH,		/* it became bad, or good after that */
	MRC_EVENT_PLANE,	/* its state changed */
	MRC_EVENT_QP,		/* it failed */
	MRC_EVENT_EV,		/* it entered a state that its profile reports */
};

enum mrc_qp_error {
	MRC_QP_ERROR_NONE,
	MRC_QP_ERROR_REQUEST,		/* a send request failed; the status says how */
	MRC_QP_ERROR_NO_PLANE,		/* these five are why retries ran out */
	MRC_QP_ERROR_ALL_DENIED,
	MRC_QP_ERROR_NODE_SILENT,
	MRC_QP_ERROR_QP_SILENT,		/* though its node answers probes */
	MRC_QP_ERROR_DATA_LOST,		/* though the peer's QP answers probes */
	MRC_QP_ERROR_REFUSED_ACCESS,	/* these two are the peer's requests */
	MRC_QP_ERROR_REFUSED_REQUEST,
	MRC_QP_ERROR_RECEIVE,		/* a receive request could not take its message */
	MRC_QP_ERROR_CQ_OVERFLOW,
	MRC_QP_ERROR_PROTOCOL,		/* the peer sent what it must not, or cannot go on */
};

#endif /* _UAPI_MRC_NETLINK_H */
