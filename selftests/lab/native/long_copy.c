// SPDX-License-Identifier: GPL-2.0
/*
 * Where memcpy() goes from 512 bytes on. User-Mode Linux patches no code for its processor, and
 * so would copy with the loop that x86 keeps for old ones.
 */
#include <linux/linkage.h>
#include <linux/types.h>
#include <slow_motion.h>

asmlinkage void *long_copy(void *to, const void *from, size_t size);

asmlinkage void *long_copy(void *to, const void *from, size_t size)
{
	void *at = to;

	slow_motion_pass(size);
	asm volatile("rep movsb" : "+D"(at), "+S"(from), "+c"(size) : : "memory");
	return to;
}
