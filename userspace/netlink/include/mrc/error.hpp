// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>

namespace mrc {

/// What the library throws. what() is one line for a person: the kernel's reason, if it gave one.
class Error : public std::runtime_error {
public:
    Error(int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}

    /// A positive errno value.
    [[nodiscard]] int code() const noexcept { return code_; }

private:
    int code_;
};

/// Text or a value that was found wrong without asking the kernel. Its code is EINVAL.
class InvalidInput : public Error {
public:
    explicit InvalidInput(const std::string& reason) : Error(EINVAL, reason) {}
};

} // namespace mrc
