# SPDX-License-Identifier: GPL-2.0
"""The tests' own MRC node. It is h2 of scenarios/ocp-wire.sh, at one end of a cable to h1."""
import atexit
import functools
import ipaddress
import itertools
import json
import os
import random
import socket
import subprocess
import tempfile
import time
import unittest

import packets
from packets import (ENDPOINT_QPN, EV_PROBE, PROBE, PSN_SPACE, REQUEST, RESPONSE, WRITES,
                     number_of)
from puppet import Puppet

PORT, MODULE_MAC = "eth1", bytes.fromhex("020000000001")
MODULE = {6: number_of("fd00:0:0:1::1"), 4: number_of("10.0.1.1")}
OWN = {6: number_of("fd00:0:0:2::2"), 4: number_of("10.0.2.2")}
ETHER_TYPES = {6: 0x86dd, 4: 0x0800}
ALL_PROTOCOLS, SO_RCVBUFFORCE = 3, 33

MTU = 256
PATIENCE_SECONDS = 30
LONGEST_TIMEOUT = 24
DYNAMIC_MPR = 2

# The scenario's settings.
DSCP_DATA, DSCP_RESEND, DSCP_CONTROL, DSCP_TRIMMED, DSCP_LAST_HOP = 10, 12, 48, 14, 15
NO_CC, SMALL_WINDOW = 1, 2

numbers = itertools.count(0x20022)


@functools.cache
def shared_ends():
    cable = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(ALL_PROTOCOLS))
    cable.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 4 << 20)
    cable.bind((PORT, ALL_PROTOCOLS))
    cable.settimeout(PATIENCE_SECONDS)
    puppet = Puppet("h1")
    atexit.register(cable.close)
    atexit.register(puppet.close)
    return cable, puppet


def noise(size):
    return random.randbytes(size)


def mrcctl(words, **options):
    return subprocess.Popen(f"ip netns exec h1 mrcctl {words}".split(), **options)


class PeerTest(unittest.TestCase):
    """It is strict: a packet that MRC does not define fails the test."""
    dead_ports = ()

    def connect(self, version=6, psn=1000, **terms):
        """Has the module make a new queue pair, and connects it with one of ours."""
        self.cable, self.puppet = shared_ends()
        self.version, self.first_psn, self.own_qpn = version, psn, next(numbers)
        gid = (OWN[version] | (0xffff << 32 if version == 4 else 0)).to_bytes(16, "big")
        answer = self.puppet.do("open", device=os.environ[f"MRC_TEST_DEVICE_{version}"], peer=gid,
                                qpn=self.own_qpn, psn=psn, **{"timeout": LONGEST_TIMEOUT, **terms})
        self.qpn, self.address, self.key, self.memory_size = map(int, answer)

    def psn(self, index):
        return (self.first_psn + index) % PSN_SPACE

    def packet(self, opcode, **fields):
        return packets.build(**{"version": self.version, "source": OWN[self.version],
                                "dest": MODULE[self.version], "port": 0xd123, "label": 0x4567,
                                "qpn": self.qpn, "opcode": opcode, **fields})

    def send(self, packet):
        self.cable.sendto(packet, (PORT, ETHER_TYPES[packet[0] >> 4], 0, 0, MODULE_MAC))

    def receive(self):
        """The next MRC packet. The module's endpoint requests are answered too."""
        while True:
            frame, (_, ether_type, direction, *_) = self.cable.recvfrom(9000)
            if direction != socket.PACKET_HOST or ether_type not in ETHER_TYPES.values():
                continue
            packet = packets.parse(frame)
            if not packet or packet.port in self.dead_ports:
                continue
            # A responder may add its service time to the echo.
            if packet.opcode == REQUEST:
                self.send(self.packet(RESPONSE, version=packet.version, source=packet.dest,
                                      dest=packet.source, qpn=ENDPOINT_QPN, psn=packet.psn,
                                      op=packet.op, timestamp=packet.timestamp + 1))
            return packet

    def await_packet(self, wanted):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not wanted(packet := self.receive()):
            self.assertLess(time.monotonic(), deadline, "the packet does not come")
        return packet

    def await_write(self):
        return self.await_packet(lambda p: p.opcode in WRITES and p.qpn == self.own_qpn)

    def await_writes(self, count):
        """Exactly so many. The module may leave part of a long run to a work queue."""
        sent = [self.await_write() for _ in range(count)]
        self.assertEqual(self.exchange(), [])
        return sent

    def exchange(self, *sent):
        """Sends these, and returns all but probes that the queue pair has sent since last time.

        The guest has one processor and one cable, so the answer to an EV probe comes after all
        that earlier packets have caused. That shows silence without any waiting.
        """
        fence = next(numbers) % 0x10000
        for packet in (*sent, self.packet(REQUEST, qpn=ENDPOINT_QPN, op=EV_PROBE, psn=fence)):
            self.send(packet)
        arrived = []
        while (packet := self.receive()).opcode != RESPONSE or packet.psn != fence:
            if packet.qpn == self.own_qpn and packet.opcode != PROBE:
                arrived.append(packet)
        return arrived

    def paths(self, profile=None):
        """The module's list. Its probes are answered meanwhile."""
        with tempfile.TemporaryFile() as output:
            listing = mrcctl("-j path show", stdout=output)
            while listing.poll() is None:
                self.exchange()
            output.seek(0)
            return [path for path in json.load(output) if path["profile"] == profile
                    and ipaddress.ip_address(path["peer"]).version == self.version]

    def assert_fields(self, packet, **expected):
        self.assertEqual({name: getattr(packet, name) for name in expected}, expected)

    def only(self, opcode, arrived):
        [found] = [packet for packet in arrived if packet.opcode == opcode]
        return found
