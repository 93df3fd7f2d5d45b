# SPDX-License-Identifier: GPL-2.0
"""Usage: tcp_sink.py PORT SECONDS

Reads one TCP connection for that long. Prints its goodput and its longest pause as JSON, leaving
out the first second.
"""
import socket
import sys
import time

SETTLE_S = 1


def main() -> None:
    port, seconds = int(sys.argv[1]), float(sys.argv[2])
    connection, _ = socket.create_server(("", port), family=socket.AF_INET6).accept()
    buffer = bytearray(1 << 20)
    start = last = time.monotonic()
    received, pause = 0, 0.0
    while last < start + seconds:
        size = connection.recv_into(buffer)
        now = time.monotonic()
        if last >= start + SETTLE_S:
            received += size
            pause = max(pause, now - last)
        last = now
    mbps = received * 8 / 1e6 / (last - start - SETTLE_S)
    print(f'{{"goodput_mbps": {mbps}, "longest_pause_ms": {pause * 1e3}}}')


if __name__ == "__main__":
    main()
