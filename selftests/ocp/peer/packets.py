# SPDX-License-Identifier: GPL-2.0
"""MRC 1.0's packets, written from the specification's field tables and not from the module."""
import ipaddress
import zlib
from types import SimpleNamespace

UDP_PORT = 4971
ENDPOINT_QPN = 2
PSN_SPACE = 1 << 24

FIRST, MIDDLE, LAST, LAST_IMM, ONLY, ONLY_IMM = WRITES = range(0xc6, 0xcc)
ACK, REQUEST, RESPONSE, SACK, NACK, PROBE = 0xd1, 0xd8, 0xd9, 0xdc, 0xdd, 0xde
PORT_STATUS, EV_PROBE = 0, 1
PKEY, CONTROL_PKEY = 0xffff, 0xabcd


class Layout:
    """A header as NAME:BITS words, in their order on the wire. Those named _ are reserved."""

    def __init__(self, words):
        self.fields = [(name, int(bits)) for name, bits in (w.split(":") for w in words.split())]
        self.size = sum(bits for _, bits in self.fields) // 8

    def pack(self, values):
        number = 0
        for name, bits in self.fields:
            number = number << bits | values.get(name, 0) % (1 << bits)
        return number.to_bytes(self.size, "big")

    def unpack(self, data, values):
        """Returns the bytes that follow."""
        assert len(data) >= self.size, "a header is cut short"
        number = int.from_bytes(data[:self.size], "big")
        for name, bits in reversed(self.fields):
            number, values[name] = divmod(number, 1 << bits)
            assert name != "_" or values[name] == 0, f"reserved bits are set in {data.hex()}"
        return data[self.size:]


IPV4 = Layout("version:4 words:4 dscp:6 ecn:2 ip_length:16 ip_id:16 fragment:16 hops:8 next:8"
              " ip_sum:16 source:32 dest:32")
IPV6 = Layout("version:4 dscp:6 ecn:2 label:20 ip_length:16 next:8 hops:8 source:128 dest:128")
SRH = Layout("next:8 length:8 type:8 left:8 last:8 _:24 entry:128")
UDP = Layout("port:16 dest_port:16 udp_length:16 udp_sum:16")
BTH = Layout("opcode:8 se:1 _:1 pad:2 _:4 pkey:16 _:8 qpn:24 a:1 _:1 rtx:1 ts:1 _:4 psn:24")
METH = Layout("rqmsn:16 msn:16")
STAMP = "timestamp:16 tsr:1 _:11 ftype:4"
TSETH = Layout(STAMP)
RETH = Layout("address:64 key:32 length:32")
IMMEDIATE = Layout("immediate:32")
CONTROL = {
    ACK: Layout("syndrome:8 msn:24"),
    SACK: Layout("_:9 m:2 _:3 pr:1 _:1 offset:16 entropy:32 spdcid:16 dpdcid:16 _:8 cack:24"
                 " cc_type:4 _:4 mpr:8 base:16 bitmap:64 timestamp:16 _:1 ooo:15 restore:1"
                 " penalty:7 received:24"),
    NACK: Layout("_:16 reason:8 _:8 entropy:32 spdcid:16 dpdcid:16 _:8 nack_psn:24 cc_type:4"
                 " _:12 timestamp:16"),
    PROBE: Layout("_:32 probe_id:16 _:16 spdcid:16 dpdcid:16 " + STAMP),
    REQUEST: Layout("_:14 op:2 _:16 ports:32 _:32 " + STAMP),
    RESPONSE: Layout("_:12 op:2 _:210 timestamp:16 _:48"),
}


def number_of(address):
    return int(ipaddress.ip_address(address))


def layouts_after_bth(values):
    if values["opcode"] in CONTROL:
        return [CONTROL[values["opcode"]]]
    stamp = [TSETH] if values.get("ts") else []
    immediate = [IMMEDIATE] if values["opcode"] in (LAST_IMM, ONLY_IMM) else []
    return [METH, *stamp, RETH, *immediate]


def icrc(packet):
    """Of the bytes from the inner IP header on."""
    masked = bytearray(packet)
    ipv4 = packet[0] >> 4 == 4
    udp = IPV4.size if ipv4 else IPV6.size
    for at in (*((1, 8, 10, 11) if ipv4 else (1, 2, 3, 7)), udp + 6, udp + 7, udp + 12):
        masked[at] = 0xff
    masked[0] |= 0 if ipv4 else 0x0f
    return zlib.crc32(b"\xff" * 8 + masked).to_bytes(4, "little")


def ip_header(values, payload_size):
    if values["version"] == 6:
        return IPV6.pack({**values, "ip_length": payload_size})
    values = {**values, "words": 5, "fragment": 0x4000, "ip_length": IPV4.size + payload_size}
    checksum = -int.from_bytes(IPV4.pack(values), "big") % 0xffff
    return IPV4.pack({**values, "ip_sum": checksum})


def build(data=b"", **fields):
    """From the IP header to the iCRC. Fields that are left out are 0."""
    values = {"hops": 64, "next": 17, "dest_port": UDP_PORT, "pkey": PKEY,
              "pad": -len(data) % 4, **fields}
    body = b"".join(layout.pack(values) for layout in [BTH, *layouts_after_bth(values)])
    body += data + bytes(values["pad"])
    size = UDP.size + len(body) + 4
    packet = ip_header(values, size) + UDP.pack({"udp_length": size, **values}) + body
    return packet + icrc(packet)


def trim(packet, dscp):
    """What a switch leaves of an IPv6 write: up to the TSETH, in another class."""
    values = {}
    kept = IPV6.unpack(packet, values)[:28]
    return ip_header({**values, "dscp": dscp}, len(kept)) + kept


def wrap(packet, dest, *entries):
    """As it arrives under SRv6 if no switch takes the outer header off."""
    inner = 4 if packet[0] >> 4 == 4 else 41
    if entries:
        srh = {"next": inner, "length": 2 * len(entries), "type": 4, "last": len(entries) - 1}
        later = b"".join(entry.to_bytes(16, "big") for entry in entries[1:])
        packet = SRH.pack({**srh, "entry": entries[0]}) + later + packet
    outer = {"version": 6, "hops": 60, "dest": dest, "next": 43 if entries else inner}
    return ip_header(outer, len(packet)) + packet


def unwrap(packet):
    """Returns the outer header's fields, the SRH's, and the inner packet."""
    if packet[0] >> 4 == 4 or packet[6] not in (4, 41, 43):
        return None, None, packet
    outer, srh = {}, {}
    packet = IPV6.unpack(packet, outer)
    assert outer["ip_length"] == len(packet), "the outer length is wrong"
    if outer["next"] == 43:
        packet = SRH.unpack(packet, srh)
    return SimpleNamespace(**outer), SimpleNamespace(**srh) if srh else None, packet


def parse(frame):
    """Returns None for another protocol, and insists on all that MRC fixes for every packet."""
    outer, srh, packet = unwrap(frame)
    ipv4 = packet[0] >> 4 == 4
    values = {"label": 0}
    rest = (IPV4 if ipv4 else IPV6).unpack(packet, values)
    if values["next"] != 17:
        return None
    assert values["ip_length"] == len(packet if ipv4 else rest), "the IP length is wrong"
    udp_size = len(rest)
    rest = BTH.unpack(UDP.unpack(rest, values), values)
    assert values["opcode"] in (*WRITES, *CONTROL), f"opcode {values['opcode']:#x} is not MRC's"
    assert (values["dest_port"], values["udp_sum"]) == (UDP_PORT, 0)
    assert values["pkey"] in (PKEY, PKEY if values["opcode"] in (*WRITES, ACK) else CONTROL_PKEY)
    assert values["udp_length"] == udp_size or values["opcode"] == NACK, "the UDP length is wrong"
    assert packet[-4:] == icrc(packet[:-4]), "the iCRC is wrong"
    for layout in layouts_after_bth(values):
        rest = layout.unpack(rest, values)
    assert values["opcode"] in WRITES or len(rest) == 4, "a control packet has a payload"
    return SimpleNamespace(**values, data=rest[:len(rest) - 4 - values["pad"]], outer=outer,
                           srh=srh, ev=values["label"] % 0x10000 << 16 | values["port"])
