// SPDX-License-Identifier: GPL-2.0
// Between exceptions and the API's ways of failing.
#pragma once

#include <mrc/error.hpp>

#include <span>
#include <string_view>

namespace mrc::ocp {

/// In a handler: sets errno from the exception, and returns it.
int absorb_failure() noexcept;

/// Returns what `action` does, or else `failed`, with errno.
template <typename Result, typename Action>
Result or_else(Result failed, Action action) noexcept
{
    try {
        return action();
    } catch (...) {
        absorb_failure();
        return failed;
    }
}

template <typename Action>
auto or_null(Action action) noexcept
{
    return or_else<decltype(action())>(nullptr, action);
}

/// 0, or a positive errno value.
template <typename Action>
int verbs_status(Action action) noexcept
{
    try {
        action();
        return 0;
    } catch (...) {
        return absorb_failure();
    }
}

/// 0, or -1 and errno.
template <typename Action>
int status(Action action) noexcept
{
    return verbs_status(action) == 0 ? 0 : -1;
}

/// Throws InvalidInput unless the condition holds.
void require(bool condition, const char* reason);

/// For the result of a call that gives 0, an errno value, or -1 and errno.
void check(int result, const char* call);

/// For the result of a call that gives null and errno.
template <typename T>
T* check(T* result, const char* call)
{
    check(result ? 0 : -1, call);
    return result;
}

/// What a caller's pointer points to.
template <typename T>
T& given(T* pointer)
{
    require(pointer != nullptr, "an argument is null");
    return *pointer;
}

template <typename T>
std::span<T> given(T* array, int count)
{
    require(count == 0 || (count > 0 && array), "an array is null, or its count is negative");
    return {array, static_cast<std::size_t>(count)};
}

/// Every mask has its vendor's bit at the top, and the others from 0 up to `last`.
void check_mask(int mask, int last);

} // namespace mrc::ocp
