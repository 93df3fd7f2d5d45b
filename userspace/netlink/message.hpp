// SPDX-License-Identifier: GPL-2.0
// Writing and reading netlink attributes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct nl_msg;

namespace mrc::netlink {

using Bytes = std::span<const std::uint8_t>;

/// A generic netlink request. The socket fills in the family and the flags.
class Request {
public:
    explicit Request(std::uint8_t command);

    Request& put_bytes(int type, Bytes value);
    Request& put_string(int type, const std::string& value);
    Request& put_u8(int type, std::uint8_t value);
    /// Puts nothing for an empty value.
    Request& put_u32(int type, std::optional<std::uint32_t> value);
    /// Wraps whatever `fill` puts.
    Request& put_nest(int type, const std::function<void()>& fill);

    [[nodiscard]] nl_msg* get() const { return message_.get(); }
    /// The whole message, from its netlink header.
    [[nodiscard]] Bytes bytes() const;

private:
    Request& put(int type, const void* data, std::size_t size);

    std::unique_ptr<nl_msg, void (*)(nl_msg*)> message_;
};

/// A view of a run of attributes. Those that nobody asks for are ignored, so a newer module can add
/// more. A value of the wrong size, or a required one that is missing, throws Error with EPROTO.
class Attributes {
public:
    explicit Attributes(Bytes stream);

    [[nodiscard]] std::optional<Bytes> find(int type) const;
    [[nodiscard]] Bytes require(int type) const;
    /// Every nest of a repeated type.
    [[nodiscard]] std::vector<Attributes> nests(int type) const;

    /// T is std::string, or a plain value of the attribute's size.
    template <typename T>
    [[nodiscard]] T get(int type) const
    {
        const Bytes bytes = require(type);
        if constexpr (std::is_same_v<T, std::string>) {
            return {bytes.begin(), std::find(bytes.begin(), bytes.end(), 0)};
        } else {
            T value{};
            if (bytes.size() != sizeof(value))
                reject(type, "has the wrong size");
            std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof(value));
            return value;
        }
    }

    template <typename T>
    [[nodiscard]] std::optional<T> get_optional(int type) const
    {
        return find(type) ? std::optional(get<T>(type)) : std::nullopt;
    }

    /// An attribute that is a run of numbers. Empty if it is absent.
    template <typename T>
    [[nodiscard]] std::vector<T> get_array(int type) const
    {
        const Bytes bytes = find(type).value_or(Bytes{});
        if (bytes.size() % sizeof(T) != 0)
            reject(type, "has the wrong size");
        std::vector<T> values(bytes.size() / sizeof(T));
        std::copy(bytes.begin(), bytes.end(), reinterpret_cast<std::uint8_t*>(values.data()));
        return values;
    }

private:
    struct Attribute {
        int type;
        Bytes value;
    };

    [[noreturn]] static void reject(int type, const char* fault);

    std::vector<Attribute> attributes_;
};

} // namespace mrc::netlink
