/* SPDX-License-Identifier: GPL-2.0 */
/*
 * x86 keeps loads and stores in order, except a load after a store. User-Mode Linux does not make
 * use of that: there each acquire and each release, and so each unlock, is an MFENCE.
 */
#ifndef SMP_BARRIERS_H
#define SMP_BARRIERS_H

/* Any locked instruction is a full barrier, and a cheaper one. */
#define __smp_mb()			asm volatile("lock orl $0, (%%rsp)" : : : "memory", "cc")
#define __smp_mb__before_atomic()	barrier()
#define __smp_mb__after_atomic()	barrier()
#define __smp_rmb()			barrier()
#define __smp_wmb()			barrier()

#define __smp_store_release(place, value)	({ barrier(); WRITE_ONCE(*(place), value); })
#define __smp_load_acquire(place) \
	({ __unqual_scalar_typeof(*(place)) acquired__ = READ_ONCE(*(place)); barrier(); acquired__; })

#endif
