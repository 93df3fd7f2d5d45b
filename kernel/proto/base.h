/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the protocol needs from its surroundings: integer types and a few
 * helpers. It has no packet buffer, lock, clock or allocator, so that the same
 * files compile into the module and into ordinary test programs.
 */
#ifndef MRC_PROTO_BASE_H
#define MRC_PROTO_BASE_H

#ifdef __KERNEL__
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/gcd.h>
#include <linux/limits.h>
#include <linux/math.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/string.h>
#include <linux/types.h>

#include "compat/compat.h"
#else
#include "host_base.h"
#endif

#define MRC_MAX_PLANES		16

#endif
