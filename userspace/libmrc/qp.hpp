// SPDX-License-Identifier: GPL-2.0
#pragma once

#include "device.hpp"
#include "terms.hpp"

struct mrc_qp {
    std::shared_ptr<mrc::ocp::Device> device;
    mrc_qp_init_attr init{};
    ibv_qp* verbs = nullptr;

    std::mutex mutex; ///< guards the rest
    mrc_qp_attr terms = mrc::ocp::default_terms();
    int given_terms = 0; ///< the mask of those set since the last reset
};
