/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel's own crc32_le() costs on x86-64. On arm64 it always has the CRC instructions. */
#ifndef MRC_COMPAT_CRC32_H
#define MRC_COMPAT_CRC32_H

#include "mrc_features.h"

/* The fewest bytes for which it pays to take the vector unit, and not call crc32_le(). */
#ifdef MRC_HAVE_FAST_CRC32_LE
/* That would take the unit too, once for every call. */
#define MRC_CRC32_VECTOR_MIN_SIZE	16
#else
/* That uses tables, which spare saving and restoring the program's vector registers. */
#define MRC_CRC32_VECTOR_MIN_SIZE	128
#endif

#endif
