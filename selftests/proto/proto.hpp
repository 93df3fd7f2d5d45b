// SPDX-License-Identifier: GPL-2.0
// The module's protocol core, as C++ sees it.
#pragma once

#include <cstdint>
#include <cstring>

extern "C" {
#include "proto/envelope.h"
#include "proto/ev.h"
#include "proto/message.h"
#include "proto/pacer.h"
#include "proto/paths.h"
#include "proto/rx_window.h"
#include "proto/sender.h"
#include "proto/tcp_sprayer.h"
#include "proto/usid.h"
#include "proto/wire.h"
}
