# SPDX-License-Identifier: GPL-2.0
"""The module sends requests, and the peer responds."""
import time

import peer
import puppet
from packets import ACK, FIRST, LAST_IMM, MIDDLE, NACK, ONLY, PROBE, PSN_SPACE, SACK, WRITES
from peer import MTU, noise
from puppet import FLUSHED, RETRIES_EXCEEDED, SUCCESS

ADDRESS, KEY = 0x7f0000002000, 0x0badcafe
RETRIABLE = (0x01, 0x02, 0x06, 0x07, 0x0a, 0x0b)
UNEXPECTED_EVENT = 0x19


class Requester(peer.PeerTest):
    def post(self, data, **extra):
        self.puppet.do("write", data=data, address=ADDRESS, key=KEY, **extra)

    def feedback(self, opcode, **fields):
        return self.packet(opcode, spdcid=self.qpn, dpdcid=self.own_qpn, **fields)

    def sack(self, index, **fields):
        return self.feedback(SACK, **{"psn": self.psn(index), "cack": self.psn(index), **fields})

    def nack(self, write, reason):
        return self.feedback(NACK, psn=write.psn, nack_psn=write.psn, reason=reason, cc_type=2,
                             rtx=write.rtx, entropy=write.ev)

    def ack(self, index, msn, syndrome=0x1f):
        return self.packet(ACK, psn=self.psn(index), msn=msn, syndrome=syndrome)

    def statuses(self, at_least=0):
        return [completion.status for completion in self.puppet.completions(at_least)]

    def assert_sends(self, indices):
        sent = self.await_writes(len(indices))
        self.assertEqual([write.psn for write in sent], [self.psn(n) for n in indices])
        return sent

    def test_packets_of_a_write(self):
        for version in (6, 4):
            self.connect(version, psn=PSN_SPACE - 2)
            data = noise(2 * MTU + 5)
            self.post(b"12345678")
            self.post(data, immediate=0xdeadbeef)
            only, *parts = sent = self.exchange()
            self.assert_fields(only, opcode=ONLY, psn=PSN_SPACE - 2, msn=1, rqmsn=0, a=1,
                               address=ADDRESS, length=8, data=b"12345678")
            for n, opcode in enumerate((FIRST, MIDDLE, LAST_IMM)):
                self.assert_fields(
                    parts[n], opcode=opcode, psn=self.psn(1 + n), msn=2, rqmsn=1, key=KEY, rtx=0,
                    address=ADDRESS + n * MTU, length=len(data), data=data[n * MTU:][:MTU],
                    dscp=peer.DSCP_DATA, ecn=2, outer=None)
            self.assert_fields(parts[2], immediate=0xdeadbeef, pad=3, a=1)
            self.assertEqual(len({write.ev for write in sent}), 4)
            self.exchange(self.ack(3, 2))
            self.assertEqual(self.statuses(), [SUCCESS] * 2)

    def test_the_last_packet_asks_for_a_sack(self):
        self.connect()
        self.post(b"data", unsignalled=8)
        self.assertEqual([write.a for write in self.exchange()], [1] * 8)

    def test_only_a_sound_ack_completes(self):
        self.connect()
        for _ in range(3):
            self.post(b"data")
        damaged = self.ack(2, 3)[:-4] + b"oops"
        self.exchange(self.sack(2), damaged, self.ack(3, 4))
        self.assertEqual(self.statuses(), [])
        self.exchange(self.ack(1, 2), self.ack(0, 1))
        self.assertEqual([done.id for done in self.puppet.completions()], [1, 2])

    def test_every_nack_reason(self):
        self.connect()
        self.post(noise(2 * MTU))
        _, write = self.exchange()
        self.assertEqual(self.exchange(self.nack(write, 0x55)), [])
        for reason in RETRIABLE:
            [again] = self.exchange(self.nack(write, reason))
            self.assert_fields(again, psn=write.psn, data=write.data, address=write.address, rtx=1,
                               dscp=peer.DSCP_RESEND)
            self.assertNotEqual(again.ev, write.ev)
            write = again
        self.assertEqual(self.statuses(), [])
        self.exchange(self.nack(write, UNEXPECTED_EVENT))
        self.assertEqual(self.statuses(), [puppet.OPERATION_ERROR])

    def test_nacks_use_up_retries(self):
        self.connect(linear=1, doubling=1)
        self.post(b"data")
        [write] = self.exchange()
        for _ in range(2):
            [write] = self.exchange(self.nack(write, RETRIABLE[0]))
        self.assertEqual(self.exchange(self.nack(write, RETRIABLE[0])), [])
        self.assertEqual(self.statuses(), [RETRIES_EXCEEDED])

    def test_naks_fail_their_request_and_vouch_only_for_finished_ones(self):
        for syndrome, status in ((0x61, puppet.INVALID_REQUEST), (0x62, puppet.ACCESS_ERROR),
                                 (0x63, puppet.OPERATION_ERROR), (0x21, puppet.BAD_RESPONSE)):
            self.connect()
            for _ in range(4):
                self.post(b"data")
            self.exchange(self.ack(2, 1, syndrome))
            self.assertEqual(self.statuses(), [SUCCESS, FLUSHED, status, FLUSHED])

    def test_a_nak_may_carry_the_cumulative_psn(self):
        for finished in (0, 1):
            self.connect()
            for _ in range(3):
                self.post(b"data")
            self.exchange(self.ack(finished - 1, finished, 0x62))
            self.assertEqual(self.statuses(), [SUCCESS] * finished + [puppet.ACCESS_ERROR]
                             + [FLUSHED] * (2 - finished))
        self.connect()
        self.post(b"data")
        self.post(b"data")
        self.exchange(self.ack(0, 1), self.ack(0, 1, 0x62))
        self.assertEqual(self.statuses(), [SUCCESS, puppet.ACCESS_ERROR])

    def test_a_trimmed_retry_is_resent_at_once(self):
        self.connect(timeout=19, linear=0, doubling=25)
        self.post(b"data")
        self.await_write()
        [again] = self.exchange(self.nack(self.await_write(), RETRIABLE[0]))
        self.assert_fields(again, psn=self.psn(0), rtx=1)

    def test_default_psn_range(self):
        self.connect(cc_profile=peer.NO_CC)
        for _ in range(3):
            self.post(noise(200 * MTU))
        self.assert_sends(range(512))

    def test_psn_range(self):
        self.connect(mpr=1, cc_profile=peer.NO_CC)
        self.post(noise(140 * MTU))
        self.assertEqual(self.assert_sends(range(128))[-1].a, 1)
        self.send(self.sack(4, mpr=8))
        self.assert_sends(range(128, 133))

    def test_dynamic_psn_range(self):
        self.connect(mpr=2, cap=peer.DYNAMIC_MPR, cc_profile=peer.NO_CC)
        self.post(b"")
        self.exchange(self.sack(0, mpr=1))
        self.post(noise(140 * MTU))
        self.assert_sends(range(1, 129))
        self.assertEqual(self.exchange(self.sack(0, mpr=2)), [])
        self.send(self.sack(1, mpr=2))
        self.assert_sends(range(129, 141))

    def test_window_of_a_cc_profile(self):
        self.connect(cc_profile=peer.SMALL_WINDOW)
        self.post(noise(20 * MTU))
        # The last packet may pass the profile's 2000 bytes. Each counts its UDP length plus 40.
        self.assert_sends(range(2000 // (44 + MTU + 40) + 1))

    def test_limit_on_immediates(self):
        self.connect(max_wimm=2)
        for n in range(4):
            self.post(b"", immediate=n)
        self.assertEqual([write.rqmsn for write in self.exchange()], [1, 2])
        self.assertEqual(self.exchange(self.sack(1)), [])
        self.assertEqual([write.rqmsn for write in self.exchange(self.ack(0, 1))], [3])
        self.connect(max_wimm=0)
        self.post(b"", immediate=1)
        self.assertEqual((self.exchange(), self.statuses()), ([], [puppet.LOCAL_ERROR]))

    def test_a_gap_is_resent_alone(self):
        self.connect()
        self.post(noise(4 * MTU))
        self.exchange()
        while (packet := self.await_packet(lambda p: p.qpn == self.own_qpn)).opcode == PROBE:
            self.assert_fields(packet, spdcid=self.qpn % 0x10000, dpdcid=self.own_qpn % 0x10000)
            self.send(self.sack(0, psn=0, pr=1, offset=packet.probe_id, bitmap=0b1101, ooo=2))
        self.assert_fields(packet, psn=self.psn(1), rtx=1, a=1)
        later = self.exchange(self.ack(3, 1))
        self.assertLessEqual({write.psn for write in later}, {self.psn(1)})
        self.assertEqual(self.statuses(), [SUCCESS])

    def test_a_lost_ack_is_asked_for_again(self):
        self.connect(timeout=17, linear=7, doubling=25)
        self.post(b"data")
        self.exchange(self.sack(0))
        self.assert_fields(self.await_write(), psn=self.psn(0), rtx=1, a=1, data=b"data")
        self.exchange(self.ack(0, 1))
        self.assertEqual(self.statuses(), [SUCCESS])

    def time_retries(self, linear, doubling):
        """Returns when each retry came, and then the failure, in timeouts since the post."""
        self.connect(timeout=16, linear=linear, doubling=doubling)
        start = time.monotonic()
        self.post(b"data")
        times = []
        for n in range(1 + linear + doubling):
            self.assert_fields(self.await_write(), psn=self.psn(0), rtx=n > 0)
            times.append(time.monotonic())
        self.assertEqual(self.statuses(1), [RETRIES_EXCEEDED])
        times.append(time.monotonic())
        self.assertEqual([packet for packet in self.exchange() if packet.opcode in WRITES], [])
        return [(moment - start) / (1.024e-6 * 2**16) for moment in times[1:]]

    def test_retries_are_linear_and_then_double(self):
        for came, due in zip(self.time_retries(2, 3), (1, 2, 3, 5, 9, 17), strict=True):
            self.assertGreaterEqual(came, due)
        # It is due after 8. Had these doubled too, it would take 255.
        self.assertLess(self.time_retries(7, 0)[-1], 255)
