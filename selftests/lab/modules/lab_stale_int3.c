// SPDX-License-Identifier: GPL-2.0
/*
 * Works around a race in QEMU's emulation of several processors, for the lab only.
 *
 * The kernel flips a static key by putting an int3 on the instruction while it
 * rewrites it. If another processor translates that code just as the int3 is taken
 * away, QEMU 7.2 may keep the translation. Whoever runs it next traps on an int3
 * that is not in memory, and the kernel oopses. Starting ping or adding a tc filter
 * under traffic is enough. An int3 that is in memory still oopses.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hrtimer.h>
#include <linux/kdebug.h>
#include <linux/module.h>
#include <linux/version.h>
#include <asm/irq_regs.h>
#include <asm/text-patching.h>

/*
 * Any store makes QEMU drop its translations of a byte. This one is atomic, as the
 * kernel may be patching the byte again. Interrupts must be off.
 * write_cr0() would refuse to lift the write protection.
 */
static void drop_translations(u8 *code)
{
	unsigned long cr0 = read_cr0();

	asm volatile("mov %1, %%cr0; lock orb $0, %0; mov %2, %%cr0"
		     : "+m" (*code) : "r" (cr0 & ~X86_CR0_WP), "r" (cr0) : "cc", "memory");
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)

static int retry_if_stale(struct notifier_block *block, unsigned long event, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;
	u8 *code;

	if (event != DIE_INT3 || user_mode(regs))
		return NOTIFY_DONE;
	code = (u8 *)(regs->ip - INT3_INSN_SIZE);
	if (READ_ONCE(*code) == INT3_INSN_OPCODE)
		return NOTIFY_DONE;

	drop_translations(code);
	regs->ip -= INT3_INSN_SIZE;
	pr_info("dropped a stale translation of %pS\n", code);
	return NOTIFY_STOP;
}

static struct notifier_block trap_notifier = { .notifier_call = retry_if_stale };

static int __init lab_stale_int3_init(void)
{
	return register_die_notifier(&trap_notifier);
}

#else

/*
 * In Linux 6.1 kprobes take the trap before any notifier and retry the instruction,
 * for ever. There a timer looks for a processor that has not moved.
 */
#define WATCH_NS	(20 * NSEC_PER_MSEC)

struct watch {
	struct hrtimer timer;
	unsigned long last_ip;
};

static DEFINE_PER_CPU(struct watch, watches);

static enum hrtimer_restart free_if_stuck(struct hrtimer *timer)
{
	struct watch *watch = container_of(timer, struct watch, timer);
	struct pt_regs *regs = get_irq_regs();

	if (regs && !user_mode(regs)) {
		if (regs->ip == watch->last_ip)
			drop_translations((u8 *)regs->ip);
		watch->last_ip = regs->ip;
	}
	hrtimer_forward_now(timer, WATCH_NS);
	return HRTIMER_RESTART;
}

static void start_watch(void *unused)
{
	struct hrtimer *timer = &this_cpu_ptr(&watches)->timer;

	hrtimer_init(timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer->function = free_if_stuck;
	hrtimer_start(timer, WATCH_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

static int __init lab_stale_int3_init(void)
{
	on_each_cpu(start_watch, NULL, true);
	return 0;
}

#endif

/* It stays until the guest ends. */
module_init(lab_stale_int3_init);
MODULE_DESCRIPTION("Retries code that QEMU translated in mid-patch, for mrc's lab");
MODULE_LICENSE("GPL");
