# SPDX-License-Identifier: GPL-2.0
"""The module has a second plane, on which the peer does not listen."""
import peer
from packets import ENDPOINT_QPN, EV_PROBE, PORT_STATUS, REQUEST, RESPONSE


class TwoPlanes(peer.PeerTest):
    def request(self, identifier, **fields):
        self.send(self.packet(REQUEST, qpn=ENDPOINT_QPN, psn=identifier, **fields))
        self.await_packet(lambda packet: (packet.opcode, packet.psn) == (RESPONSE, identifier))

    def test_requests_are_answered_on_their_own_plane(self):
        self.connect()
        for identifier in (0x41, 0x42, 0x43):
            self.request(identifier, op=EV_PROBE)

    def test_port_status_ids_have_no_order(self):
        self.connect()
        for ports, down in ((0b01, {1}), (0b11, set())):
            self.request(0x200, op=PORT_STATUS, ports=ports ^ 0b10)
            self.request(0x100, op=PORT_STATUS, ports=ports)
            self.assertEqual({path["plane"] for path in self.paths() if path["state"] == "down"},
                             down)
