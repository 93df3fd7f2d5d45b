// SPDX-License-Identifier: GPL-2.0
/* While it is loaded, CPU 1 runs no softirq and no program for most of the time. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

#define STALLED_CPU	1

static unsigned int stall_ms = 20, rest_ms = 10;
module_param(stall_ms, uint, 0444);
MODULE_PARM_DESC(stall_ms, "how long the CPU is kept at a time");
module_param(rest_ms, uint, 0444);
MODULE_PARM_DESC(rest_ms, "and how long it is then left alone");

static struct task_struct *thread;

static int stall(void *unused)
{
	while (!kthread_should_stop()) {
		local_bh_disable();
		mdelay(stall_ms);
		local_bh_enable();
		msleep(rest_ms);
	}
	return 0;
}

static int __init lab_stall_init(void)
{
	thread = kthread_run_on_cpu(stall, NULL, STALLED_CPU, "lab_stall/%u");
	return PTR_ERR_OR_ZERO(thread);
}

static void __exit lab_stall_exit(void)
{
	kthread_stop(thread);
}

module_init(lab_stall_init);
module_exit(lab_stall_exit);

MODULE_DESCRIPTION("Delays the work of one CPU");
MODULE_LICENSE("GPL");
