# SPDX-License-Identifier: GPL-2.0
"""Works mrc-ocp-puppet, the application on the module's side."""
import subprocess
from collections import namedtuple

Completion = namedtuple("Completion", "id status immediate length")

# From libibverbs.
SUCCESS, LOCAL_ERROR, FLUSHED, BAD_RESPONSE = 0, 2, 5, 7
INVALID_REQUEST, ACCESS_ERROR, OPERATION_ERROR, RETRIES_EXCEEDED = 9, 10, 11, 12
RTS, ERROR = 3, 6


class Puppet:
    def __init__(self, namespace):
        self.process = subprocess.Popen(["ip", "netns", "exec", namespace, "mrc-ocp-puppet"],
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0

    def tell(self, command, **values):
        words = (f"{k}={v.hex() if isinstance(v, bytes) else v}" for k, v in values.items())
        print(command, *words, file=self.process.stdin, flush=True)

    def hear(self):
        line = self.process.stdout.readline()
        assert line, "the puppet has failed"
        return line.split()

    def do(self, command, **values):
        self.tell(command, **values)
        return self.hear()

    def completions(self, at_least=0):
        words = self.do("poll", count=at_least)
        return [Completion(*map(int, word.split(","))) for word in words]

    def memory(self, offset, size):
        return bytes.fromhex(self.do("read", offset=offset, size=size)[0])

    def state(self):
        return int(self.do("state")[0])
