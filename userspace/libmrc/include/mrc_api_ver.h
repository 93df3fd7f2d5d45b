/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The versions of <mrc.h>. To be built for an earlier one, a program defines
 * MRC_API_VER_USED before it includes that header.
 */
#ifndef _MRC_API_VER_H_
#define _MRC_API_VER_H_

#define MRC_API_VER_MAJOR_OFFSET 24
#define MRC_API_VER_MINOR_OFFSET 16
#define MRC_API_VER_SUBMINOR_OFFSET 0

#define MRC_API_VER(major, minor, subminor)                                                        \
    ((major)*1U << MRC_API_VER_MAJOR_OFFSET | (minor)*1U << MRC_API_VER_MINOR_OFFSET |             \
     (subminor)*1U << MRC_API_VER_SUBMINOR_OFFSET)

#define MRC_API_VER_LATEST MRC_API_VER(255, 255, 65535)
#define MRC_API_CURRENT_VERSION MRC_API_VER(1, 0, 1)
#define MRC_API_LAST_SUPPORTED_VERSION MRC_API_VER(0, 0, 0)
#define MRC_VENDOR_API_CURRENT_VERSION MRC_API_VER(1, 0, 0)
#define MRC_VENDOR_API_LAST_SUPPORTED_VERSION MRC_API_VER(0, 0, 0)

#if !defined(MRC_API_VER_USED) || MRC_API_VER_USED == MRC_API_VER_LATEST
#undef MRC_API_VER_USED
#define MRC_API_VER_USED MRC_API_CURRENT_VERSION
#elif MRC_API_VER_USED > MRC_API_CURRENT_VERSION
#error "MRC_API_VER_USED names a version that this library lacks"
#elif MRC_API_VER_USED == MRC_API_LAST_SUPPORTED_VERSION
#warning "MRC_API_VER_USED names the oldest version that this library has"
#endif

#if !defined(MRC_VENDOR_API_VER_USED) || MRC_VENDOR_API_VER_USED == MRC_API_VER_LATEST
#undef MRC_VENDOR_API_VER_USED
#define MRC_VENDOR_API_VER_USED MRC_VENDOR_API_CURRENT_VERSION
#elif MRC_VENDOR_API_VER_USED > MRC_VENDOR_API_CURRENT_VERSION
#error "MRC_VENDOR_API_VER_USED names a version that this library lacks"
#elif MRC_VENDOR_API_VER_USED == MRC_VENDOR_API_LAST_SUPPORTED_VERSION
#warning "MRC_VENDOR_API_VER_USED names the oldest version that this library has"
#endif

#endif
