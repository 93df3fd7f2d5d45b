/* SPDX-License-Identifier: GPL-2.0 */
/* Simulating more processors than the host has. The host's side of the kernel includes this too. */
#ifndef SLOW_MOTION_H
#define SLOW_MOTION_H

/* Accounts for one pass over that many bytes: a CRC or a copy. */
void slow_motion_pass(unsigned long size);

/* The guest's clock when the host's monotonic one reads host_ns. */
long long slow_motion_clock_ns(long long host_ns);

/* How long guest_ns last on the host. */
unsigned long long slow_motion_host_ns(unsigned long long guest_ns);

#endif
