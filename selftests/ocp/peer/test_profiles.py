# SPDX-License-Identifier: GPL-2.0
"""The EVs of the profiles in profiles.conf, and of a controller's requests, on the wire."""
import time

import peer
from packets import ACK, EV_PROBE, PORT_STATUS, PROBE, REQUEST, SACK, number_of
from peer import MTU

# The API's numbers.
STRUCTURED, SRV6, UDP = 1, 2, 4
API_PROBE, API_PORT_STATUS = 0, 1


class Profiles(peer.PeerTest):
    def await_states(self, profile, *states):
        deadline = time.monotonic() + peer.PATIENCE_SECONDS
        self.exchange()
        while {path["state"] for path in self.paths(profile)} - {"denied"} != {*states}:
            self.assertLess(time.monotonic(), deadline, f"the EVs do not become {states}")

    def writes(self, profile, version=6):
        self.connect(version, ev_profile=profile, cc_profile=peer.NO_CC)
        # The first EV is probed at once. If we are slow, it is avoided until the next probe.
        self.await_states(profile, "good")
        self.puppet.do("write", data=bytes(24 * MTU), address=0, key=0)
        return self.await_writes(24)

    def test_udp_with_one_denied(self):
        self.assertEqual({(w.label, w.port, w.outer) for w in self.writes(11)},
                         {(0, 1111, None), (0, 3333, None)})

    def respond(self, count):
        """Until so many packets have arrived."""
        arrived = set()
        while len(arrived) < count:
            packet = self.await_packet(lambda p: p.qpn == self.own_qpn)
            if packet.opcode != PROBE:
                arrived.add(packet.psn - self.first_psn)
            last = min(set(range(count + 1)) - arrived) - 1
            later = [n - last for n in arrived if n > last]
            offset = packet.probe_id if packet.opcode == PROBE else packet.psn - self.psn(last)
            self.send(self.packet(SACK, cack=self.psn(last), bitmap=sum(1 << n for n in later),
                                  ooo=len(later), pr=packet.opcode == PROBE, offset=offset,
                                  rtx=packet.rtx))
        self.send(self.packet(ACK, psn=self.psn(count - 1), msn=1, syndrome=0x1f))

    def test_a_mended_path_returns(self):
        self.connect(ev_profile=11, cc_profile=peer.NO_CC)
        self.await_states(11, "good")
        self.dead_ports = (3333,)
        self.puppet.do("write", data=bytes(8 * MTU), address=0, key=0)
        self.respond(8)
        self.await_states(11, "good", "bad")
        self.dead_ports = ()
        self.await_states(11, "good")

    def test_structured(self):
        self.assertEqual({write.ev for write in self.writes(12)}, {0xcb1167f9, 0xc00007e0})
        self.assertEqual({write.port for write in self.writes(12, 4)}, {0x67f9, 0x07e0})

    def test_srv6(self):
        for version, inner in ((6, 41), (4, 4)):
            for write in self.writes(13, version):
                self.assert_fields(write.outer, dest=number_of("fd00:7a00:e12b:d127:9c::"),
                                   next=inner, dscp=peer.DSCP_DATA, ecn=2)

    def test_srv6_with_srh(self):
        for write in self.writes(14):
            self.assert_fields(
                write.outer, dest=number_of("fd00:7a00:a011:a022:a033:a044:a055:a066"), next=43)
            self.assert_fields(write.srh, entry=number_of("fd00:7b00:b789:babc::"), left=1,
                               next=41, length=2, type=4)

    def test_generated(self):
        self.assertEqual({write.port for write in self.writes(15)},
                         {0xe000 | a << 8 | b for a in (1, 2, 3) for b in (0x10, 0x11)})

    def test_generated_with_a_denial_from_elsewhere(self):
        ports = {write.port for write in self.writes(17)}
        self.assertEqual(len(ports - {0x0001, 0x0002}), 6)
        self.assertGreater(max(ports) - min(ports), 0x8000)

    def test_automatic(self):
        self.assertEqual({write.port for write in self.writes(16)}, {0xc000, 0xc001, 0xc002})

    def ask(self, identifier, **request):
        self.connect()
        self.puppet.tell("ask", id=identifier, dscp=33, **request)
        packet = self.await_packet(lambda p: p.opcode == REQUEST and p.dscp == 33)
        self.assertEqual((packet.psn, self.puppet.hear()), (identifier, [str(identifier), "1"]))
        return packet

    def test_probes_and_port_status(self):
        probe = self.ask(7, operation=API_PROBE, format=STRUCTURED, ev="1234abcd", ports=0)
        self.assert_fields(probe, op=EV_PROBE, ev=0x1234abcd, outer=None)
        probe = self.ask(8, operation=API_PROBE, format=SRV6, ev="fcbbbb000c02", ports=0)
        self.assert_fields(probe.outer, dest=number_of("fcbb:bb00:c02::"))
        update = self.ask(9, operation=API_PORT_STATUS, format=UDP, ev="1234", ports=0b11010)
        self.assert_fields(update, op=PORT_STATUS, ports=0b1101, port=0x1234)
