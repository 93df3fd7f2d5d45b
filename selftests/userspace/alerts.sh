#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each example alert fires for its fault, and only then.
set -euo pipefail
cd "$(dirname "$0")"
../lab/borrow promtool
PATH=${MRC_BUILD:-../../build}/bin:$PATH
promtool check rules ../../userspace/mrcctl/alerts.yml
promtool test rules alerts_test.yml
