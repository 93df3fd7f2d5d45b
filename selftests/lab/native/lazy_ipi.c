// SPDX-License-Identifier: GPL-2.0
/*
 * User-Mode Linux blocks the IPI's signal whenever it masks interrupts, which is two system calls
 * for each spin_lock_irqsave(). Here the signal stays open. An IPI that finds interrupts masked
 * is noted, and runs when they are unmasked. This file is compiled against the host's C library.
 */
#include <signal.h>
#include <os.h>
#include <smp.h>

#include "internal.h"
#include "lazy_ipi.h"

/* A bit for each vector. Each processor is a thread. */
static __thread unsigned int noted;
static __thread bool signal_open;

bool lazy_ipi_defer(int vector)
{
	if (signals_enabled)
		return false;
	__atomic_fetch_or(&noted, 1U << vector, __ATOMIC_SEQ_CST);
	return true;
}

bool lazy_ipi_pending(void)
{
	return __atomic_load_n(&noted, __ATOMIC_SEQ_CST);
}

static void run_noted(void)
{
	unsigned int vectors;

	__atomic_store_n(&signals_enabled, 0, __ATOMIC_SEQ_CST);
	vectors = __atomic_exchange_n(&noted, 0, __ATOMIC_SEQ_CST);
	for (; vectors; vectors &= vectors - 1)
		uml_ipi_handler(__builtin_ctz(vectors));
	__atomic_store_n(&signals_enabled, 1, __ATOMIC_SEQ_CST);
}

void os_local_ipi_disable(void)
{
}

void os_local_ipi_enable(void)
{
	if (!signal_open) {
		signal_open = true;
		change_sig(IPI_SIGNAL, 1);
	}
	while (lazy_ipi_pending())
		run_noted();
}
