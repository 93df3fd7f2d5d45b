/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MRC_SELFTESTS_ROUTINES_H
#define MRC_SELFTESTS_ROUTINES_H

#include <stddef.h>
#include <stdint.h>

/* Runs fold_crc() with vectors of 128, 256 or 512 @bits. It copies unless @to is NULL. */
uint32_t run_fold(int bits, uint32_t crc, uint8_t *to, const uint8_t *from, size_t size);

#endif
