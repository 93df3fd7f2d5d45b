# SPDX-License-Identifier: GPL-2.0
"""What rdma-core's suite leaves out of FLUSH. Debian 12's libibverbs cannot post one."""
from pyverbs.libibverbs_enums import ibv_selectivity_level, ibv_wc_status, ibv_wr_opcode
from tests.base import RDMATestCase
from tests.test_qpex import QpExRCFlush
from tests.utils import _poll_cq, send


class FlushRange(RDMATestCase):
    def flush(self, level, excess):
        """Returns the status of a FLUSH that is longer than the region by so many bytes."""
        self.create_players(QpExRCFlush)
        self.client.level = level
        self.client.msg_size = self.server.mr.length + excess
        send(self.client, None, ibv_wr_opcode.IBV_WR_FLUSH, new_send=True)
        return _poll_cq(self.client.cq)[0].status

    def test_a_range_may_fill_the_region(self):
        self.assertEqual(self.flush(ibv_selectivity_level.IBV_FLUSH_RANGE, 0),
                         ibv_wc_status.IBV_WC_SUCCESS)

    def test_a_range_beyond_the_region_is_refused(self):
        self.assertEqual(self.flush(ibv_selectivity_level.IBV_FLUSH_RANGE, 1),
                         ibv_wc_status.IBV_WC_REM_ACCESS_ERR)

    def test_a_whole_region_has_no_range(self):
        self.assertEqual(self.flush(ibv_selectivity_level.IBV_FLUSH_MR, 1),
                         ibv_wc_status.IBV_WC_SUCCESS)
