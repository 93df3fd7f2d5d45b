/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Memory keys: what a region or a window grants, and to whom. A key is a random
 * index above an 8-bit tag, and serves as both L_Key and R_Key.
 *
 * Keys are found under RCU, and their memory is touched under a lock. So once a key has been
 * invalidated or destroyed, nothing is still using it. For keys that work requests can change,
 * that is their read lock. For plain regions, which many QPs use at once, it is a lock of the
 * CPU's own, and whoever changes one then passes through the lock of each CPU that is using it.
 */
#ifndef MRC_QUEUE_KEY_H
#define MRC_QUEUE_KEY_H

#include <rdma/ib_verbs.h>

#define MRC_KEY_TAG		0xffU
#define MRC_REMOTE_RIGHTS	(IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE | \
				 IB_ACCESS_REMOTE_ATOMIC)
#define MRC_WRITE_RIGHTS	(IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE | \
				 IB_ACCESS_REMOTE_ATOMIC)

struct mrc_pager;

enum mrc_key_kind {
	MRC_KEY_REGION,
	MRC_KEY_DMA,		/* all of the kernel's memory, for its clients' local use */
	MRC_KEY_FAST_REGION,
	MRC_KEY_WINDOW_1,
	MRC_KEY_WINDOW_2,
};

struct mrc_extent {
	u64 iova;
	u64 length;
	u64 origin;		/* of @iova, in bytes from the start of the first block */
	void **blocks;		/* the owner's; NULL if addresses are the kernel's own */
	struct mrc_pager *pager;	/* the owner's; NULL unless pages come on demand */
	u8 block_shift;
};

struct mrc_key {
	rwlock_t lock;		/* guards all but @kind and @windows; bottom halves off */
	u32 value;
	u32 rights;		/* enum ib_access_flags */
	u32 qpn;		/* the only QP that may use it; 0 for any */
	u8 kind;
	bool valid;
	const struct ib_pd *pd;	/* NULL once destroyed */
	struct mrc_extent extent;
	struct mrc_key *region;	/* of a bound window */
	atomic_t windows;	/* bound to this region, which cannot go while there are any */
	struct rcu_head rcu;
};

struct mrc_keys {
	struct xarray by_index;
	atomic_t count;
};

/* Who presents a key. */
struct mrc_accessor {
	struct mrc_keys *keys;
	const struct ib_pd *pd;
	u32 qpn;
};

#define MRC_RECENT_KEYS		16

/* A key that a CPU has looked up, good until any key is destroyed. */
struct mrc_recent_key {
	const struct mrc_keys *keys;
	struct mrc_key *key;
	long destroyed;
	u32 index;
};

/* An access that a key allows, but whose pages are not all present. */
struct mrc_miss {
	const struct mrc_accessor *who;	/* NULL for none */
	u64 iova;
	u32 size;
	u32 ahead;			/* bytes of its SGE that follow */
	u32 key;
	u32 rights;
};

struct mrc_key_user {
	spinlock_t lock;		/* held while the memory of @region is touched */
	const struct mrc_key *region;	/* NULL for none */
	struct mrc_recent_key recent[MRC_RECENT_KEYS];
	struct mrc_miss miss;		/* why the latest access that failed here did */
};

DECLARE_PER_CPU(struct mrc_key_user, mrc_key_users);

/* Steps before a key is freed. */
extern atomic_long_t mrc_keys_destroyed;

/* The arguments for binding a window, or for registering a fast region. */
struct mrc_binding {
	u64 iova;
	u64 length;
	u32 key;		/* with its new tag */
	u32 rights;
	u32 region_key;		/* for a window */
	u8 block_shift;		/* for a fast region */
};

/* These three may sleep. Only regions and DMA keys start out valid. */
struct mrc_key *mrc_key_create(struct mrc_keys *keys, enum mrc_key_kind kind,
			       const struct ib_pd *pd, u32 rights, const struct mrc_extent *extent);
int mrc_key_change(struct mrc_key *key, const struct ib_pd *pd, u32 rights);
int mrc_key_destroy(struct mrc_keys *keys, struct mrc_key *key);

/* After this, whoever uses the plain region @key sees what was changed before. It may be gone. */
void mrc_region_wait_for_users(const struct mrc_key *key);

/* The rest run under RCU with bottom halves disabled, and return false to refuse. */
bool mrc_key_bind(const struct mrc_accessor *who, const struct mrc_binding *binding);
bool mrc_key_register(const struct mrc_accessor *who, const struct mrc_binding *binding);
bool mrc_key_invalidate(const struct mrc_accessor *who, u32 value);

/* Whether it has @rights, whatever its range. */
bool mrc_key_permits(const struct mrc_accessor *who, u32 value, u32 rights);

static inline struct mrc_miss mrc_key_take_miss(void)
{
	struct mrc_miss miss = this_cpu_ptr(&mrc_key_users)->miss;

	this_cpu_ptr(&mrc_key_users)->miss.who = NULL;
	return miss;
}

static inline struct mrc_key *mrc_key_find(const struct mrc_accessor *who, u32 value)
{
	return xa_load(&who->keys->by_index, value >> 8);
}

/* mrc_key_find(), for the data path. */
static __always_inline struct mrc_key *mrc_key_recall(const struct mrc_accessor *who, u32 value)
{
	/* Pairs with mrc_key_destroy(): a key that is counted can no longer be found. */
	long destroyed = atomic_long_read_acquire(&mrc_keys_destroyed);
	u32 index = value >> 8;
	struct mrc_recent_key *recent = &this_cpu_ptr(&mrc_key_users)->recent[index % MRC_RECENT_KEYS];

	if (unlikely(!recent->key || recent->index != index || recent->keys != who->keys ||
		     recent->destroyed != destroyed))
		*recent = (struct mrc_recent_key){ who->keys, mrc_key_find(who, value), destroyed,
						   index };
	return recent->key;
}

static __always_inline void mrc_key_begin_use(struct mrc_key *key)
{
	struct mrc_key_user *user = this_cpu_ptr(&mrc_key_users);

	if (key->kind > MRC_KEY_DMA) {
		read_lock(&key->lock);
		return;
	}
	/* As a release, it also shows that the use before has ended. */
	smp_store_release(&user->region, key);
	spin_lock(&user->lock);
	/* Pairs with mrc_region_wait_for_users(): either that sees @region, or we see its change. */
	smp_mb__after_spinlock();
}

static __always_inline void mrc_key_end_use(struct mrc_key *key)
{
	struct mrc_key_user *user = this_cpu_ptr(&mrc_key_users);

	if (key->kind > MRC_KEY_DMA) {
		read_unlock(&key->lock);
		return;
	}
	spin_unlock(&user->lock);
	/* Pairs with mrc_region_wait_for_users(). */
	smp_store_release(&user->region, NULL);
}

static inline bool mrc_key_is_window(const struct mrc_key *key)
{
	return key->kind >= MRC_KEY_WINDOW_1;
}

/* While it is in use. An access that asks for no remote right is a local one. */
static inline bool mrc_key_grants(const struct mrc_key *key, const struct mrc_accessor *who,
				  u32 value, u64 iova, u64 length, u32 rights)
{
	return READ_ONCE(key->valid) && key->value == value && READ_ONCE(key->pd) == who->pd &&
	       (READ_ONCE(key->rights) & rights) == rights &&
	       (!key->qpn || key->qpn == who->qpn) &&
	       ((rights & MRC_REMOTE_RIGHTS) || !mrc_key_is_window(key)) &&
	       length <= key->extent.length &&
	       iova - key->extent.iova <= key->extent.length - length;
}

/* The device does no DMA, so the RDMA core hands it kernel addresses for DMA addresses. */
static inline void *mrc_dma_pointer(u64 address)
{
	return (void *)(uintptr_t)address;
}

#endif
