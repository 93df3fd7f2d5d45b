// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "proto.hpp"

#include <arpa/inet.h>
#include <stdexcept>
#include <string>

inline mrc_address address(const std::string& text)
{
    mrc_address parsed{};
    if (inet_pton(AF_INET6, text.c_str(), &parsed) != 1) {
        throw std::invalid_argument("not an IPv6 address: " + text);
    }
    return parsed;
}

inline std::string text_of(const mrc_address& address)
{
    char text[INET6_ADDRSTRLEN];
    return inet_ntop(AF_INET6, &address, text, sizeof(text));
}
