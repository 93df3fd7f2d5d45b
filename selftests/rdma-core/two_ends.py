# SPDX-License-Identifier: GPL-2.0
"""Runs rdma-core's test suite between two devices, though it was written for one.

Usage: two_ends.py SUITE_FOLDER FIRST SECOND TEST...

An end is NAMESPACE:DEVICE:GID_INDEX, with the GID of an IPv4 address. Run this in the first end's
namespace. A test is named as for unittest, and `tests` is the whole suite. This prints those that
joined the two ends and passed, and logs to standard error.

The tests stay as they are. This replaces only the names by which the suite opens a device and
addresses its peer.
"""
import contextlib
import functools
import importlib
import ipaddress
import itertools
import os
import sys
import unittest

from pyverbs.addr import GlobalRoute
from pyverbs.cmid import AddrInfo
from pyverbs.device import Context

PORT = 1


class End:
    def __init__(self, text):
        self.namespace, self.device, index = text.split(":")
        self.gid_index = int(index)
        with Context(name=self.device) as context:
            self.gid = context.query_gid(PORT, self.gid_index)
        self.address = str(ipaddress.IPv6Address(self.gid.gid).ipv4_mapped)


class Pair:
    """The two ends, and what the current test has done with them."""

    def __init__(self, first, second):
        self.first, self.second = first, second
        # In a process of an rdma_cm test, the end that it plays.
        self.own = first
        self.start_test()

    def start_test(self):
        self.turns = itertools.cycle((self.first, self.second))
        self.opened = set()
        self.addressed = False

    def joined(self):
        return self.addressed and len(self.opened) == 2


def split_verbs(pair, suite):
    """Players open the ends in turn. Each aims at its own GID, which becomes the other's."""

    class ContextInTurn(Context):
        def __init__(self, name):
            self.end = next(pair.turns)
            pair.opened.add(self.end)
            super().__init__(name=self.end.device)

        def query_gid(self, port, index):
            return self.end.gid

    def route_to_other_end(dgid, sgid_index):
        own, other = pair.first, pair.second
        if dgid.gid != own.gid.gid:
            own, other = other, own
        pair.addressed = True
        return GlobalRoute(dgid=other.gid, sgid_index=own.gid_index)

    suite.base.Context = ContextInTurn
    suite.base.GlobalRoute = suite.utils.GlobalRoute = route_to_other_end


def split_rdma_cm(pair, suite):
    """A test forks two players, both with the first end's address. The active one moves."""

    def own_source(src):
        return pair.own.address if src == pair.first.address else src

    class AddrInfoOfEnd(AddrInfo):
        # The constructor calls this too.
        def get_addrinfo(self, src=None, *more, **others):
            super().get_addrinfo(own_source(src), *more, **others)

    def play(flow, passive, **others):
        pair.own = pair.first if passive else pair.second
        with open(f"/run/netns/{pair.own.namespace}") as namespace:
            os.setns(namespace, os.CLONE_NEWNET)
        flow(passive=passive, **others)

    fork_players = suite.base.RDMACMBaseTest.two_nodes_rdmacm_traffic

    def fork_players_at_ends(test, resources, flow, **others):
        pair.opened = {pair.first, pair.second}
        pair.addressed = True
        fork_players(test, resources, functools.partial(play, flow), **others)

    suite.base.RDMACMBaseTest.two_nodes_rdmacm_traffic = fork_players_at_ends
    suite.base_rdmacm.AddrInfo = suite.rdmacm_utils.AddrInfo = AddrInfoOfEnd


def run(pair, names):
    """Returns the names of the tests that joined the ends and passed."""
    passed = []

    class Result(unittest.TextTestResult):
        def startTest(self, test):
            pair.start_test()
            super().startTest(test)

        def addSuccess(self, test):
            super().addSuccess(test)
            if pair.joined():
                passed.append(test.id())

    tests = unittest.defaultTestLoader.loadTestsFromNames(names)
    with contextlib.redirect_stdout(sys.stderr):
        unittest.TextTestRunner(verbosity=2, resultclass=Result).run(tests)
    return passed


def main():
    folder, first, second, *names = sys.argv[1:]
    pair = Pair(End(first), End(second))

    sys.path += [folder, os.path.dirname(folder)]
    suite = importlib.import_module("tests")
    sys.argv[1:] = ["--dev", pair.first.device, "--gid", str(pair.first.gid_index)]
    suite.parser.parse_args()

    split_verbs(pair, suite)
    split_rdma_cm(pair, suite)
    for name in sorted(run(pair, names)):
        print(name)


if __name__ == "__main__":
    main()
