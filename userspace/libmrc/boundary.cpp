// SPDX-License-Identifier: GPL-2.0
#include "boundary.hpp"

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <system_error>

namespace mrc::ocp {
namespace {

int report(int code, const char* reason)
{
    if (secure_getenv("MRC_VERBOSE"))
        std::fprintf(stderr, "libmrc: %s\n", reason);
    return errno = code;
}

} // namespace

int absorb_failure() noexcept
{
    try {
        throw;
    } catch (const Error& error) {
        return report(error.code(), error.what());
    } catch (const std::bad_alloc&) {
        return report(ENOMEM, "out of memory");
    } catch (const std::exception& error) {
        return report(EIO, error.what());
    }
}

void require(bool condition, const char* reason)
{
    if (!condition)
        throw InvalidInput(reason);
}

void check(int result, const char* call)
{
    if (result == 0)
        return;
    const int code = result > 0 ? result : errno;
    throw Error(code != 0 ? code : EIO, call + (": " + std::generic_category().message(code)));
}

void check_mask(int mask, int last)
{
    require((mask & INT32_MAX) < 2 * last, "the mask has an unknown bit");
}

} // namespace mrc::ocp
