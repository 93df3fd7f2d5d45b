// SPDX-License-Identifier: GPL-2.0
#pragma once

#include <mrc.h>

#include <atomic>

struct mrc_qp_hint {
    mrc_qp_hint_attr attr{};
    std::atomic<unsigned> users = 0; ///< queue pairs
};
