"""What a fork of a test worker does."""

from __future__ import annotations

import abc
import contextlib
import os
import random
import signal
import time
import zlib
from collections.abc import Iterator
from typing import NoReturn

from . import failure
from .channel import Channel
from .encode import Json
from .flags import BEAT, PATIENCE, MutantFlags
from .framework import Framework, Test
from .project import Project
from .rebinding import Rebinding
from .state import State
from .watch import Watch

#: A test that is waiting rather than computing gets this many seconds more.
_WAITING_SECONDS = 4


class Job(abc.ABC):
    def __init__(
        self, request: Json, config: Json, channel: Channel, flags: MutantFlags, watch: Watch, project: Project
    ) -> None:
        self.request, self.config, self.channel = request, config, channel
        self.flags, self.watch, self.project = flags, watch, project
        # Tests may replace any of these in their modules.
        self.exit, self.clock, self._timer, self._seed = os._exit, time.perf_counter, signal.setitimer, random.seed
        self._getpid, self._pid = os.getpid, os.getpid()
        self.begin()

    @abc.abstractmethod
    def begin(self) -> None:
        """Sets the flags. The tests may not have been collected yet."""

    @abc.abstractmethod
    def work(self, tests: list[Test], groups: dict[str, list[Test]]) -> None: ...

    def groups(self) -> set[str] | None:
        """The groups of tests to collect, if not all."""
        return {self.config["tests"][test][0] for test in self.request["tests"]} if self.request["partial"] else None

    def end(self, failed: Json) -> NoReturn:
        self.channel.send({"failure": failed})
        self.exit(0)

    def carry_out(
        self,
        framework: Framework,
        state: State | None,
        rebinding: Rebinding,
        tests: list[Test],
        groups: dict[str, list[Test]],
    ) -> NoReturn:
        self.framework, self.state, self.rebinding = framework, state, rebinding
        try:
            self.work(tests, groups)
        except BaseException as error:
            self.end(self.explain(error))
        finally:
            self.exit(0)

    def limit(self, seconds: float, steps: int) -> None:
        flags = self.flags
        flags.steps, flags.limit = 0, steps
        flags.header[PATIENCE] = int(seconds) + _WAITING_SECONDS
        flags.header[BEAT] += 1
        self._timer(signal.ITIMER_PROF, seconds)

    @contextlib.contextmanager
    def clock_stopped(self, seconds: int) -> Iterator[None]:
        """For work of Covary's own in the middle of a test, which may take this long."""
        header = self.flags.header
        left, patience = self._timer(signal.ITIMER_PROF, seconds)[0], header[PATIENCE]
        header[PATIENCE] = seconds
        yield
        header[BEAT] += 1
        header[PATIENCE] = patience
        self._timer(signal.ITIMER_PROF, left)

    def run(self, test: Test, following: Test | None, careful: bool, turn: int) -> BaseException | None:
        self._seed(seed_of(test, turn))
        error = self.framework.run(test, following, careful)
        if self._getpid() != self._pid:
            # The test forked, and its copy has strayed back here.
            self.exit(0)
        return error

    def explain(self, error: BaseException) -> Json:
        return failure.explain(error, lambda filename: bool(self.project.own_file(filename)))

    def path(self) -> int:
        """A checksum of how often each site was reached."""
        return zlib.crc32(self.flags.hits)


def seed_of(test: Test, turn: int) -> int:
    return zlib.crc32(test.group.encode(errors="replace")) + (turn << 32)
