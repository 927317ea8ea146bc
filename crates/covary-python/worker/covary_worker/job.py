"""What a fork of a lane does: it observes tests on the original code, or runs them until one fails."""

from __future__ import annotations

import contextlib
import fcntl
import os
import random
import re
import signal
import sys
import sysconfig
import time
import zlib
from collections.abc import Iterator
from typing import NoReturn

from . import failure
from .board import BEAT, ENDLESS, NO_MUTANT, PATIENCE, POSITION, UNLIMITED, Board, marked
from .channel import Channel
from .encode import Json
from .framework import Framework, Test
from .project import Project
from .watch import Watch

#: A test that is waiting rather than computing gets this many seconds more.
_WAITING_SECONDS = 4
_OBSERVING_SECONDS = 300
_MAX_PATTERNS = 400


class Job:
    def __init__(
        self, request: Json, config: Json, channel: Channel, board: Board, watch: Watch, project: Project
    ) -> None:
        self.request, self.config, self.channel = request, config, channel
        self.board, self.watch, self.project = board, watch, project
        # Tests may replace any of these in their modules.
        self._exit, self._timer, self._clock, self._pid = os._exit, signal.setitimer, time.perf_counter, os.getpid()
        self._seed, self._chance = random.seed, random.random
        if "observe" in request:
            board.record()
            watch.noting = True
            return
        board.switch(request["mutant"], request["site"])
        board.on_endless = self._endless
        self._limit(*config["start_limits"])

    def groups(self) -> set[str] | None:
        """The groups of tests to collect, if not all."""
        return {self.config["tests"][test][0] for test in self.request["tests"]} if self.request["partial"] else None

    def end(self, failed: Json) -> NoReturn:
        self.channel.send({"failure": failed})
        self._exit(0)

    def carry_out(self, framework: Framework, tests: list[Test], groups: dict[str, list[Test]]) -> NoReturn:
        self.framework = framework
        try:
            if "observe" in self.request:
                self._observe([tests[number] for number in self.request["observe"]])
            else:
                self._try(groups)
        except BaseException as error:
            self.end(failure.explain(error, lambda _: False))
        finally:
            self._exit(0)

    def _endless(self) -> None:
        self.board.header[ENDLESS] = 1
        self._exit(1)

    def _limit(self, seconds: float, steps: int) -> None:
        board = self.board
        board.steps, board.limit = 0, steps
        board.header[PATIENCE] = int(seconds) + _WAITING_SECONDS
        board.header[BEAT] += 1
        self._timer(signal.ITIMER_PROF, seconds)

    def _run(self, test: Test, following: Test | None, careful: bool, turn: int) -> BaseException | None:
        self._seed(_seed_of(test, turn))
        error = self.framework.run(test, following, careful)
        if os.getpid() != self._pid:
            # The test forked, and its copy has strayed back here.
            self._exit(0)
        return error

    def _explain(self, error: BaseException) -> Json:
        return failure.explain(error, lambda filename: bool(self.project.own_file(filename)))

    def _observe(self, tests: list[Test]) -> None:
        board, watch, turn = self.board, self.watch, self.request["turn"]
        for position, test in enumerate(tests):
            board.clear()
            board.header[POSITION] = position
            self._limit(_OBSERVING_SECONDS, UNLIMITED)
            watch.started = watch.exclusive = False
            watch.refused.clear()
            start = self._clock()
            error = self._run(test, tests[position + 1] if position + 1 < len(tests) else None, True, turn)
            seen = {
                "seconds": self._clock() - start,
                "failure": self._explain(error)["message"] if error else None,
                "steps": board.steps,
                "hits": [(site, board.hits[site]) for site in marked(board.hits)],
                "units": marked(board.seen),
                "uses_chance": self._chance() != random.Random(_seed_of(test, turn)).random(),
                "starts_programs": watch.started,
                "exclusive": watch.exclusive,
                "refused": sorted(watch.refused),
            }
            self.channel.send({"seen": seen})
        self.channel.send({"habits": self._habits()})

    def _habits(self) -> Json:
        home, prefix = os.path.join(sysconfig.get_path("stdlib"), ""), self.project.prefix
        loaded = ((name, getattr(module, "__dict__", {}).get("__file__")) for name, module in list(sys.modules.items()))
        files = {name: file for name, file in loaded if isinstance(file, str) and "__main__" not in name}
        standard = [name for name, file in files.items() if file.startswith(home) and "-packages" not in file]
        passing = (*self.watch.writable, "/sys/", self.config["scratch"])
        paths = {*self.watch.read, *map(os.path.abspath, files.values())} - {files[name] for name in standard}
        read = [path.removeprefix(prefix) for path in paths if path.startswith(prefix) or not path.startswith(passing)]
        read = [path for path in read if not path.startswith(".covary/") and not path.endswith(".pyc")]
        return {"read": read, "modules": standard, "patterns": _patterns()}

    def _cases(self, groups: dict[str, list[Test]]) -> Iterator[tuple[int, Test]]:
        """A mutant that runs at import can change how many cases a test has. The last known case stands for more."""
        for position, number in enumerate(self.request["tests"]):
            group, ordinal, is_last = self.config["tests"][number][:3]
            for test in groups.get(group, [])[ordinal : None if is_last else ordinal + 1]:
                yield position, test

    def _try(self, groups: dict[str, list[Test]]) -> None:
        request, cases = self.request, list(self._cases(groups))
        failed, previous, turn = None, None, 0
        for place, (position, test) in enumerate(cases):
            limits, exclusive = self.config["tests"][request["tests"][position]][3:]
            following = cases[place + 1][1] if place + 1 < len(cases) else None
            # A test that is repeated meets other random numbers each time.
            turn = turn + 1 if test is previous else request["turn"]
            previous, self.board.header[POSITION] = test, position
            with self._alone() if exclusive else contextlib.nullcontext():
                self._limit(*limits)
                error = self._run(test, following, request["careful"], turn)
                if error:
                    failed = {**self._explain(error), "position": position}
                    # The failure stands even if a second look at it goes wrong.
                    self.channel.send({"failure": failed})
                    if request["mutant"] != NO_MUTANT and not request["careful"]:
                        self._second_look(test, limits, turn)
                    break
        if not failed:
            self.channel.send({"failure": None})
        self.framework.finish()

    def _second_look(self, test: Test, limits: Json, turn: int) -> None:
        self._limit(*limits)
        self.channel.send({"repeats": self._run(test, test, True, turn) is not None})
        if self.request["fork_at"] is None and not self.config["from_start"]:
            self.board.switch(NO_MUTANT, 0)
            self._limit(*limits)
            self.channel.send({"clean": self._run(test, test, False, turn) is None})

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        self.board.header[PATIENCE] = 10 * _OBSERVING_SECONDS
        descriptor = os.open(self.config["lock"], os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


def _seed_of(test: Test, turn: int) -> int:
    return zlib.crc32(test.group.encode(errors="replace")) + (turn << 32)


def _patterns() -> list[tuple[str, int]]:
    keys = [key for key in vars(re).get("_cache", {}) if key[0] is str and key[1].isprintable()]
    return [(key[1], int(key[2])) for key in keys[-_MAX_PATTERNS:]]
