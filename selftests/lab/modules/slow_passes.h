/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Forced into kernel/frame/crc.c under User-Mode Linux, so that the module's own passes over a
 * payload pause as the kernel's do: see ../native/slow_motion.c. Each routine there announces its
 * range to the sanitizers by one of these two, once.
 */
#include <linux/instrumented.h>
#include <slow_motion.h>

/* The kernel's inline functions announce their accesses too, and must be read before the change. */
#include <linux/atomic.h>
#include <linux/bitops.h>

#define instrument_read(data, size)	slow_motion_pass(size)
#define instrument_write(data, size)	slow_motion_pass(size)
