// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc/error.hpp>

#include <unistd.h>

#include <cstring>
#include <utility>

namespace mrcctl {

/// Closes a file descriptor, which may be -1.
class Descriptor {
public:
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&&) = delete;
    ~Descriptor()
    {
        if (number_ >= 0)
            close(number_);
    }

    [[nodiscard]] int get() const { return number_; }

private:
    int number_;
};

/// Throws "cannot ACTION: " and errno's text, unless the call has `succeeded`.
inline void require(bool succeeded, std::string_view action)
{
    const int code = errno;
    if (!succeeded)
        throw mrc::Error(code, "cannot " + std::string(action) + ": " + std::strerror(code));
}

} // namespace mrcctl
