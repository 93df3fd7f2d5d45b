/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MRC_SELFTESTS_PLACEMENT_H
#define MRC_SELFTESTS_PLACEMENT_H

#include <stdbool.h>
#include <stdint.h>

#define PLACEMENT_PAGE_SIZE	4096

/* Runs mrc_buffer_scatter_in_order(). Only the functions below touch @memory. */
bool place_last_packet(void *memory, const void *payload, uint32_t size);

/* The test's. A store that is not @whole may be made in any pieces, in any order. */
void record_store(void *to, const void *from, uint32_t size, bool whole);
void record_barrier(void);

#endif
