// SPDX-License-Identifier: GPL-2.0
// The kernel's integer types and helpers, for compiling kernel/proto/ into a test program.
#pragma once

// NOLINTBEGIN: this header is C, and its names are the kernel's.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;

typedef struct {
    int counter;
} atomic_t;

typedef struct {
    s64 counter;
} atomic64_t;

#define BIT(n) (1UL << (n))
#define U32_MAX UINT32_MAX
#define READ_ONCE(x) (x)
#define WRITE_ONCE(x, value) ((x) = (value))
#define ____cacheline_aligned_in_smp

#ifndef __cplusplus
#define BIT_ULL(n) (1ULL << (n))
#define U8_MAX UINT8_MAX
#define fallthrough __attribute__((fallthrough))
#define U64_MAX UINT64_MAX
#define U16_MAX UINT16_MAX
#define atomic_read(v) ((v)->counter)
#define atomic_fetch_add(n, v) (((v)->counter += (int)(n)) - (int)(n))
#define atomic_sub(n, v) ((v)->counter -= (int)(n))
#define atomic64_read(v) ((v)->counter)
#define atomic64_set(v, n) ((v)->counter = (s64)(n))
#define atomic64_sub(n, v) ((v)->counter -= (s64)(n))
#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define max3(a, b, c) max(max(a, b), c)
#define int_sqrt64(x) ((u32)__builtin_sqrt((double)(x)))
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, x, low, high) min_t(type, max_t(type, x, low), high)
#define div_u64(n, d) ((u64)(n) / (u32)(d))
#define div64_u64(n, d) ((u64)(n) / (u64)(d))
#define hweight8(x) ((unsigned)__builtin_popcount((u8)(x)))
#define hweight16(x) ((unsigned)__builtin_popcount((u16)(x)))
#define __ffs(x) ((unsigned long)__builtin_ctzl(x))
#define __ffs64(x) ((unsigned long)__builtin_ctzll(x))

static inline u32 gcd(u32 a, u32 b) {
    return b == 0 ? a : gcd(b, a % b);
}

static inline u64 get_big_endian(const void* from, size_t size) {
    u64 value = 0;
    for (size_t i = 0; i < size; i++) {
        value = value << 8 | ((const u8*)from)[i];
    }
    return value;
}

static inline void put_big_endian(u64 value, void* to, size_t size) {
    for (; size > 0; value >>= 8) {
        ((u8*)to)[--size] = (u8)value;
    }
}

#define get_unaligned_be16(from) ((u16)get_big_endian(from, 2))
#define get_unaligned_be32(from) ((u32)get_big_endian(from, 4))
#define get_unaligned_be64(from) get_big_endian(from, 8)
#define put_unaligned_be16(value, to) put_big_endian(value, to, 2)
#define put_unaligned_be32(value, to) put_big_endian(value, to, 4)
#define put_unaligned_be64(value, to) put_big_endian(value, to, 8)
#endif
// NOLINTEND
