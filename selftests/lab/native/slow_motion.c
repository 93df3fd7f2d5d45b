// SPDX-License-Identifier: GPL-2.0
/*
 * While /sys/module/slow_motion/parameters/enabled is set, every pass over a payload sleeps on
 * the host, and the guest's clock runs slowly to match. A sleeper needs no core, so sixteen
 * processors make their passes side by side on a host with two. All other work looks almost free.
 */
#include <linux/export.h>
#include <linux/moduleparam.h>
#include <linux/smp.h>
#include <linux/time.h>
#include <linux/unistd.h>
#include <os.h>
#include <slow_motion.h>

#define SLOWDOWN		100
/* On the host, which adds its timer slack of 50 us. */
#define PAGE_PASS_NS		(200 * NSEC_PER_USEC)
/* Anything shorter is a header. */
#define PAYLOAD_MIN_SIZE	512

/* The guest's clock since the latest switch. */
struct pace {
	long long host_ns;
	long long guest_ns;
	unsigned int slowdown;
};

/* A switch fills the one not in use, so that readers need no lock, even in a signal handler. */
static struct pace paces[2] = { { .slowdown = 1 } };
static struct pace *pace = paces;
static bool enabled;

void slow_motion_pass(unsigned long size)
{
	struct __kernel_timespec left;
	u64 ns;

	if (!READ_ONCE(enabled) || size < PAYLOAD_MIN_SIZE)
		return;
	ns = size * PAGE_PASS_NS / PAGE_SIZE;
	left.tv_sec = ns / NSEC_PER_SEC;
	left.tv_nsec = ns % NSEC_PER_SEC;
	/* Each interrupt of the guest cuts the sleep short. */
	while (syscall(__NR_nanosleep, &left, &left))
		;
}
EXPORT_SYMBOL_GPL(slow_motion_pass);

long long slow_motion_clock_ns(long long host_ns)
{
	/* Pairs with the release in set_enabled(). */
	const struct pace *now = smp_load_acquire(&pace);
	long long since_ns = host_ns - now->host_ns;

	return now->guest_ns + (now->slowdown == 1 ? since_ns : since_ns / SLOWDOWN);
}

unsigned long long slow_motion_host_ns(unsigned long long guest_ns)
{
	return READ_ONCE(enabled) ? guest_ns * SLOWDOWN : guest_ns;
}

/* The timer was set at the former pace. An early interrupt makes the kernel set it again. */
static void expire_timer(void *unused)
{
	os_timer_one_shot(smp_processor_id(), 1);
}

static int set_enabled(const char *text, const struct kernel_param *parameter)
{
	struct pace *next = &paces[pace == paces];
	int error = param_set_bool(text, parameter);
	struct __kernel_timespec host;

	if (error)
		return error;
	syscall(__NR_clock_gettime, CLOCK_MONOTONIC, &host);
	next->host_ns = host.tv_sec * NSEC_PER_SEC + host.tv_nsec;
	next->guest_ns = slow_motion_clock_ns(next->host_ns);
	next->slowdown = enabled ? SLOWDOWN : 1;
	/* A reader must find it filled. */
	smp_store_release(&pace, next);
	on_each_cpu(expire_timer, NULL, true);
	return 0;
}

static const struct kernel_param_ops enabled_ops = { .set = set_enabled, .get = param_get_bool };
module_param_cb(enabled, &enabled_ops, &enabled, 0644);
