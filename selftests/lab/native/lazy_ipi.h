/* SPDX-License-Identifier: GPL-2.0 */
/* Masking interrupts between processors without a system call. */
#ifndef LAZY_IPI_H
#define LAZY_IPI_H

#include <stdbool.h>

/* For the signal's handler. If interrupts are masked, notes the vector and returns true. */
bool lazy_ipi_defer(int vector);

/* This processor has noted one, and so must not sleep. */
bool lazy_ipi_pending(void);

#endif
