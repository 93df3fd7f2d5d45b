// SPDX-License-Identifier: GPL-2.0
#include <linux/etherdevice.h>

#include "stream/lane.h"

/* A lane with less than this is not worth waking another for. */
#define SHALLOW_BYTES		SZ_64K

/* NAPI's unit of work, and how many a poll does before the CPU's drivers have their turn. */
#define WORK_BYTES		SZ_4K
#define POLL_WEIGHT		16

struct lane {
	spinlock_t lock;	/* guards the next three */
	struct list_head jobs;
	u32 bytes;		/* withdrawn jobs count until it runs, so that a stuck one is shunned */
	bool awake;		/* a poll is sure to come */

	spinlock_t running;	/* held from taking a job off the list until it is done */
	call_single_data_t interrupt;
	struct napi_struct napi;
};

static struct lane __percpu *lanes;

/* NAPI wants one. It is never registered. */
static struct net_device *napi_netdev;

static struct mrc_job *take_job(struct lane *lane)
{
	struct mrc_job *job;

	spin_lock(&lane->lock);
	job = list_first_entry_or_null(&lane->jobs, struct mrc_job, node);
	if (job)
		list_del_init(&job->node);
	WRITE_ONCE(lane->bytes, job ? lane->bytes - job->bytes : 0);
	spin_unlock(&lane->lock);
	return job;
}

/* Returns the work done, or 0 if there was no job. Sets *@bell if that must ring. */
static int run_job(struct lane *lane, struct mrc_bell **bell)
{
	struct mrc_job *job;
	int work = 0;

	spin_lock(&lane->running);
	job = take_job(lane);
	if (job) {
		work = job->bytes / WORK_BYTES ?: 1;
		if (job->run(job))
			*bell = job->bell;
		/* Pairs with mrc_job_is_pending(). */
		smp_store_release(&job->pending, false);
	}
	spin_unlock(&lane->running);
	return work;
}

/* Jobs in a row for one owner share one ring of its bell. */
static int run_jobs(struct lane *lane, int budget)
{
	struct mrc_bell *due = NULL;
	int done = 0, work;

	rcu_read_lock();
	do {
		struct mrc_bell *bell = due;

		work = run_job(lane, &bell);
		done += work;
		if (due && due != bell)
			due->ring(due);
		due = bell;
	} while (work && done < budget);
	if (due)
		due->ring(due);
	rcu_read_unlock();
	return done;
}

static int poll(struct napi_struct *napi, int budget)
{
	struct lane *lane = container_of(napi, struct lane, napi);
	int done = run_jobs(lane, budget);
	bool more;

	spin_lock(&lane->lock);
	more = !list_empty(&lane->jobs);
	lane->awake = more;
	if (!more)
		WRITE_ONCE(lane->bytes, 0);
	spin_unlock(&lane->lock);
	if (more)
		return budget;
	done = min(done, budget - 1);
	napi_complete_done(napi, done);
	return done;
}

void mrc_lane_catch_up(void)
{
	struct lane *lane = this_cpu_ptr(lanes);

	if (READ_ONCE(lane->bytes) >= SHALLOW_BYTES)
		run_jobs(lane, POLL_WEIGHT);
}

static void wake(void *lane)
{
	napi_schedule(&((struct lane *)lane)->napi);
}

/* An offline CPU's lane is polled here. If it goes offline later, the kernel moves the poll. */
void mrc_lane_add(unsigned int cpu, struct mrc_job *job)
{
	struct lane *lane = per_cpu_ptr(lanes, cpu);
	bool awake;

	job->cpu = cpu;
	job->pending = true;
	spin_lock(&lane->lock);
	list_add_tail(&job->node, &lane->jobs);
	WRITE_ONCE(lane->bytes, lane->bytes + job->bytes);
	awake = lane->awake;
	lane->awake = true;
	spin_unlock(&lane->lock);
	if (!awake && (cpu == smp_processor_id() ||
		       smp_call_function_single_async(cpu, &lane->interrupt) == -ENXIO))
		wake(lane);
}

bool mrc_job_withdraw(struct mrc_job *job)
{
	struct lane *lane = per_cpu_ptr(lanes, job->cpu);
	bool waiting;

	if (!mrc_job_is_pending(job))
		return false;
	spin_lock(&lane->lock);
	waiting = !list_empty(&job->node);
	list_del_init(&job->node);
	spin_unlock(&lane->lock);
	if (waiting) {
		job->pending = false;
	} else {
		spin_lock(&lane->running);
		spin_unlock(&lane->running);
	}
	return waiting;
}

static u32 depth(unsigned int cpu)
{
	return READ_ONCE(per_cpu_ptr(lanes, cpu)->bytes);
}

/* The online CPU of @mask that follows @cpu, going round; nr_cpu_ids or more if there is none. */
static unsigned int cpu_after(unsigned int cpu, const struct cpumask *mask)
{
	cpu = cpumask_next_and(cpu, mask, cpu_online_mask);
	return cpu < nr_cpu_ids ? cpu : cpumask_first_and(mask, cpu_online_mask);
}

/*
 * As few CPUs as will do, since each that is woken starts with cold caches: this one, then the
 * plane's latest, and only then the next in turn. Of three busy ones it takes the least so.
 */
unsigned int mrc_lane_choose(struct mrc_net *net, unsigned int plane_index)
{
	struct mrc_plane *plane = rcu_dereference(net->planes[plane_index]);
	unsigned int best = smp_processor_id(), latest, next;
	const struct cpumask *mask;
	u32 least = U32_MAX;

	if (!plane)
		return best;
	mask = mrc_plane_cpus_mask(rcu_dereference(plane->cpus));
	if (cpumask_test_cpu(best, mask))
		least = depth(best);
	latest = READ_ONCE(plane->latest_cpu);
	if (least >= SHALLOW_BYTES && cpumask_test_cpu(latest, mask) && cpu_online(latest) &&
	    depth(latest) < least) {
		best = latest;
		least = depth(latest);
	}
	if (least < SHALLOW_BYTES)
		return best;
	next = cpu_after(latest, mask);
	if (next >= nr_cpu_ids)
		return best;
	WRITE_ONCE(plane->latest_cpu, next);
	return depth(next) < least ? next : best;
}

int mrc_lanes_init(void)
{
	int cpu;

	lanes = alloc_percpu(struct lane);
	if (!lanes)
		return -ENOMEM;
	napi_netdev = alloc_etherdev(0);
	if (!napi_netdev) {
		free_percpu(lanes);
		return -ENOMEM;
	}
	for_each_possible_cpu(cpu) {
		struct lane *lane = per_cpu_ptr(lanes, cpu);

		spin_lock_init(&lane->lock);
		spin_lock_init(&lane->running);
		INIT_LIST_HEAD(&lane->jobs);
		INIT_CSD(&lane->interrupt, wake, lane);
		netif_napi_add_tx_weight(napi_netdev, &lane->napi, poll, POLL_WEIGHT);
		napi_enable(&lane->napi);
	}
	return 0;
}

void mrc_lanes_exit(void)
{
	int cpu;

	/* An interrupt may still be on its way, for jobs that were withdrawn. */
	kick_all_cpus_sync();
	for_each_possible_cpu(cpu) {
		napi_disable(&per_cpu_ptr(lanes, cpu)->napi);
		__netif_napi_del(&per_cpu_ptr(lanes, cpu)->napi);
	}
	synchronize_net();
	free_netdev(napi_netdev);
	free_percpu(lanes);
}
