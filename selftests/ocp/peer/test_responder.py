# SPDX-License-Identifier: GPL-2.0
"""The peer sends requests, and the module responds."""
import packets
import peer
from packets import (ACK, ENDPOINT_QPN, EV_PROBE, FIRST, LAST, LAST_IMM, MIDDLE, NACK, ONLY,
                     ONLY_IMM, PORT_STATUS, PROBE, PSN_SPACE, REQUEST, RESPONSE, SACK)
from peer import MTU, noise
from puppet import ERROR, RTS, SUCCESS

SEND_ONLY, READ = 0xc4, 0xcc
NAK_INVALID, NAK_ACCESS, NAK_OPERATION = 0x61, 0x62, 0x63


class Responder(peer.PeerTest):
    def write(self, index, data, at=0, opcode=ONLY, **fields):
        return self.packet(opcode, **{"psn": self.psn(index), "data": data, "length": len(data),
                                      "address": self.address + at, "key": self.key, "a": 1,
                                      "msn": index + 1, **fields})

    def message(self, index, data, at, immediate, msn):
        """The three packets of a write with an immediate."""
        return [self.write(index + n, data[n * MTU:][:MTU], at + n * MTU, opcode, length=len(data),
                           immediate=immediate, msn=msn, rqmsn=msn)
                for n, opcode in enumerate((FIRST, MIDDLE, LAST_IMM))]

    def assert_refused(self, arrived, syndrome, index=0):
        self.assert_fields(self.only(ACK, arrived), syndrome=syndrome, psn=self.psn(index))
        self.assertEqual(self.puppet.state(), ERROR)

    def test_write_draws_sack_and_ack(self):
        for version, entropy in ((6, 0x4567d123), (4, 0xd123)):
            self.connect(version)
            data = noise(61)
            arrived = self.exchange(self.write(0, data))
            self.assert_fields(
                self.only(SACK, arrived), psn=self.psn(0), cack=self.psn(0), offset=0, base=0,
                bitmap=1, ooo=0, m=0, pr=0, rtx=0, mpr=0, received=1, entropy=entropy, cc_type=0,
                spdcid=self.own_qpn % 0x10000, dpdcid=self.qpn % 0x10000, dscp=peer.DSCP_CONTROL)
            self.assert_fields(self.only(ACK, arrived), psn=self.psn(0), syndrome=0x1f, msn=1,
                               dscp=peer.DSCP_CONTROL)
            self.assertEqual(self.puppet.memory(0, 64), data + bytes(3))

    def test_data_lands_on_arrival_and_completions_keep_order(self):
        self.connect(psn=PSN_SPACE - 4)
        self.puppet.do("receive", count=2)
        first, second = noise(2 * MTU + 5), noise(3 * MTU)
        sent = self.message(0, first, 0, 111, 1) + self.message(3, second, 1024, 222, 2)

        arrived = self.exchange(sent[5], sent[3], sent[4], sent[2])
        self.assertEqual([packet.opcode for packet in arrived], [SACK] * 4)
        self.assert_fields(arrived[-1], cack=self.psn(-1), offset=3, ooo=4, base=0)
        self.assertEqual(arrived[-1].bitmap >> 1, 0b111100)
        self.assertEqual(self.puppet.memory(1024, len(second)), second)
        self.assertEqual(self.puppet.memory(0, len(first)), bytes(2 * MTU) + first[-5:])
        self.exchange(sent[0])
        self.assertEqual(self.puppet.completions(), [])

        arrived = self.exchange(sent[1])
        self.assert_fields(self.only(ACK, arrived), psn=1, msn=2)
        self.assert_fields(self.only(SACK, arrived), cack=1, offset=0x10000 - 4, ooo=0)
        self.assertEqual(self.puppet.completions(),
                         [(1, SUCCESS, 111, len(first)), (2, SUCCESS, 222, len(second))])
        self.assertEqual(self.puppet.memory(0, len(first)), first)

    def test_duplicates_are_acknowledged_and_change_nothing(self):
        self.connect()
        self.puppet.do("receive", count=2)
        self.exchange(self.write(0, b"done", 0, ONLY_IMM), self.write(2, b"soon", 4))
        for index, at, opcode in ((0, 0, ONLY_IMM), (2, 4, ONLY), (-5, 0, ONLY)):
            arrived = self.exchange(self.write(index, b"echo", at, opcode, rtx=1))
            self.assert_fields(self.only(SACK, arrived), rtx=1, offset=index % 0x10000, received=1)
            self.assert_fields(self.only(ACK, arrived), psn=self.psn(0), msn=1)
        self.assertEqual(self.puppet.memory(0, 8), b"donesoon")
        self.assertEqual(len(self.puppet.completions()), 1)

    def test_edges_of_the_window(self):
        self.connect(mpr_dest=2, cap=peer.DYNAMIC_MPR)
        self.assertEqual(self.exchange(self.write(256, b"past"), self.write(1 << 22, b"far!")), [])
        self.assertEqual(self.puppet.memory(0, 4), bytes(4))
        sack = self.only(SACK, self.exchange(self.write(255, b"edge")))
        self.assert_fields(sack, offset=256, mpr=2, ooo=1, bitmap=1 << 256 - sack.base)
        self.exchange(self.write(0, b"next", 4))
        self.assert_fields(self.only(SACK, self.exchange(self.write(256, b"room", 8))), ooo=2)
        self.assertEqual(self.puppet.memory(0, 12), b"edgenextroom")

    def test_ack_requests_within_a_message(self):
        """The window of 128 packets is freed by transport ACKs alone."""
        self.connect()
        data = noise(300 * MTU)
        opcodes = [FIRST, *[MIDDLE] * 298, LAST]
        sent = [self.write(n, data[n * MTU:][:MTU], n * MTU, opcode, length=len(data), msn=1,
                           a=n % 32 == 31 or opcode == LAST) for n, opcode in enumerate(opcodes)]
        for start in range(0, 300, 128):
            acks = [(packet.psn, packet.msn) for packet in self.exchange(*sent[start:][:128])
                    if packet.opcode == ACK]
            end = min(start + 128, 300)
            self.assertEqual(acks[-1:], [(self.psn(end - 1), end // 300)])
        self.assertEqual(self.puppet.memory(0, len(data)), data)

    def test_a_whole_packet_in_the_trimmed_class_is_not_placed(self):
        self.connect()
        [nack] = self.exchange(self.write(0, b"tiny", dscp=peer.DSCP_TRIMMED))
        self.assert_fields(nack, opcode=NACK, reason=1, nack_psn=self.psn(0))
        self.assertGreater(nack.timestamp, 0, "it has no service time")
        self.assertEqual(self.puppet.memory(0, 4), bytes(4))

    def test_control_pkey(self):
        self.connect()
        probe = self.packet(PROBE, pkey=packets.CONTROL_PKEY)
        self.assertEqual(self.exchange(probe), [])
        self.addCleanup(lambda: peer.mrcctl("dev set mrc1 control-pkey 0xffff").wait())
        peer.mrcctl("dev set mrc1 control-pkey 0xabcd").wait()
        self.assert_fields(self.only(SACK, self.exchange(probe)), pkey=packets.CONTROL_PKEY)
        self.assertEqual(self.exchange(self.write(0, b"data", pkey=packets.CONTROL_PKEY)), [])

    def test_sack_triggers(self):
        self.connect()
        self.assertEqual(self.exchange(self.write(1, b"", a=0)), [])
        self.assert_fields(self.only(SACK, self.exchange(self.write(2, b"", a=0, ecn=3))), m=1)
        self.assert_fields(self.only(SACK, self.exchange(self.write(3, b"", a=0, rtx=1))), rtx=1)
        stamped = self.write(4, b"", ts=1, timestamp=0xbeef, tsr=1, ftype=1)
        self.assert_fields(self.only(SACK, self.exchange(stamped)), timestamp=0xbeef, m=0)
        self.assert_fields(self.only(SACK, self.exchange(self.write(0, b"", a=0))),
                           cack=self.psn(4))

    def test_trimmed_packets_draw_nacks(self):
        self.connect()
        whole = self.write(0, noise(MTU), rtx=1, ts=1, timestamp=0x1234, tsr=1, ftype=1)
        for dscp, reason in ((peer.DSCP_TRIMMED, 1), (peer.DSCP_LAST_HOP, 2)):
            [nack] = self.exchange(packets.trim(whole, dscp))
            self.assert_fields(nack, opcode=NACK, reason=reason, psn=self.psn(0), rtx=1, cc_type=2,
                               nack_psn=self.psn(0), entropy=0x4567d123, timestamp=0x1234,
                               udp_length=len(whole) - 40)
        self.assertEqual(self.puppet.memory(0, MTU), bytes(MTU))
        self.assert_fields(self.only(SACK, self.exchange(whole)), cack=self.psn(0))
        self.assertEqual(self.exchange(packets.trim(whole, peer.DSCP_TRIMMED)), [])

    def test_reliability_probe(self):
        self.connect()
        self.exchange(self.write(1, b"late"))
        probe = self.packet(PROBE, probe_id=0x9001, spdcid=self.own_qpn, dpdcid=self.qpn, port=7)
        self.assert_fields(self.only(SACK, self.exchange(probe)), pr=1, offset=0x9001, psn=0,
                           cack=self.psn(-1), ooo=1, entropy=0x45670007)

    def test_endpoint_requests(self):
        self.connect()
        for op in (EV_PROBE, PORT_STATUS):
            self.send(self.packet(REQUEST, qpn=ENDPOINT_QPN, op=op, psn=0x43, ports=1,
                                  timestamp=0x2000, tsr=1, ftype=1))
            self.assert_fields(self.await_packet(lambda packet: packet.opcode == RESPONSE), op=op,
                               psn=0x43, qpn=ENDPOINT_QPN, timestamp=0x2000, dscp=peer.DSCP_CONTROL)

    def test_outer_headers(self):
        self.connect()
        usid = packets.number_of("fcbb:bb00:c01::")
        self.exchange(packets.wrap(self.write(0, b"bare"), usid),
                      packets.wrap(self.write(1, b"srh!", 4), usid, usid),
                      packets.wrap(self.write(2, b"two!", 8), usid, usid, usid + 1))
        self.assertEqual(self.puppet.memory(0, 12), b"baresrh!two!")

    def test_damaged_packets_are_ignored(self):
        self.connect()
        good = self.write(0, b"good")
        flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1:] for at in (-1, -5, 60)]
        self.assertEqual(self.exchange(*flipped, self.write(0, b"pkey", pkey=0x1234)), [])
        self.assertEqual((self.puppet.memory(0, 4), self.puppet.state()), (bytes(4), RTS))
        self.only(ACK, self.exchange(good))

    def test_bad_key_or_range(self):
        self.connect()
        self.assert_refused(self.exchange(self.write(0, b"key!", key=self.key ^ 1)), NAK_ACCESS)
        self.assertEqual(self.puppet.memory(0, 4), bytes(4))
        self.assert_refused(self.exchange(self.write(0, b"", rtx=1)), NAK_ACCESS)
        self.connect()
        self.assert_refused(self.exchange(self.write(0, b"over", self.memory_size - 2)), NAK_ACCESS)
        self.assertEqual(self.puppet.memory(self.memory_size - 2, 2), bytes(2))

    def test_refusal_waits_for_earlier_packets(self):
        self.connect()
        self.exchange(self.write(1, b"key!", key=self.key ^ 1))
        self.assertEqual(self.puppet.state(), RTS)
        arrived = self.exchange(self.write(0, b"fine"))
        self.assert_refused(arrived, NAK_ACCESS, 1)
        self.assert_fields(self.only(ACK, arrived), msn=1)

    def test_invalid_requests(self):
        for opcode, size, length in ((ONLY, 8, 9), (ONLY, MTU + 4, MTU + 4), (FIRST, 8, 999),
                                     (LAST, 8, MTU + 8), (SEND_ONLY, 8, 8), (READ, 0, 8)):
            with self.subTest(opcode=opcode, size=size):
                self.connect()
                self.puppet.do("receive", count=1)
                request = self.write(0, noise(size), 0, opcode, length=length)
                self.assert_refused(self.exchange(request), NAK_INVALID)
                self.assertEqual(self.puppet.memory(0, 8), bytes(8))

    def test_no_receive_is_an_error(self):
        self.connect()
        self.assert_refused(self.exchange(self.write(0, b"", 0, ONLY_IMM)), NAK_OPERATION)

    def test_limit_on_immediates(self):
        self.connect(max_wimm_dest=2)
        self.puppet.do("receive", count=8)
        for order in ((2, 1, 0), (4, 5, 6, 3)):
            arrived = self.exchange(*(self.write(n, b"", 0, ONLY_IMM, immediate=n) for n in order))
        self.assert_refused(arrived, NAK_INVALID, 6)
        done = self.puppet.completions()
        self.assertEqual([c.immediate for c in done if c.status == SUCCESS], list(range(6)))
