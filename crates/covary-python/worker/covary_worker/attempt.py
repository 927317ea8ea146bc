"""Runs tests on a mutant until one fails, and then checks that the mutant is to blame.

Most mutants fall to their first few tests, which take less time than a fork does. So a fork that has gone back to
the original code, and has seen the test take exactly its usual path again, stays for the next mutant. All that it
may report then is a kill that it confirms in the same way. Anything else is left to a fresh fork.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from .children import has_threads
from .encode import Json
from .flags import ENDLESS, NO_MUTANT, PATIENCE, POSITION, UNLIMITED, marked
from .framework import Doubtful, Test
from .job import Job

#: How often, and for how long at a time, a test that has failed on a mutant is repeated on the original.
_REPEATS = 12
_REPEATING_SECONDS = 0.01
#: How many tests a fork that has stayed tries on a mutant, and how many mutants it stays for.
_SHARED_TESTS = 60
_MAX_STAYS = 100
_ENDLESS_PATIENCE = 1 << 30
#: For taking a checksum of the state.
_STATE_LIMITS = (60, UNLIMITED)


class _Known(NamedTuple):
    """What was seen of a test on the original code."""

    group: str
    ordinal: int
    is_last: bool
    limits: Json
    path: int | None
    shared_limits: Json


class Attempt(Job):
    def begin(self) -> None:
        self.flags.switch(self.request["mutant"], self.request["site"])
        self.flags.on_endless = self._endless
        if self.request["patch"]:
            self._patch(*self.request["patch"])
        self.watch.started = self.watch.wrote = self.watch.connected = False
        self._passes: dict[str, int] = {}
        self.limit(*self.config["start_limits"])

    def _patch(self, file: str, start: int, end: int, replacement: str) -> None:
        """The test worker is in a copy of the project, and puts the file right afterwards."""
        with open(self.project.prefix + file, "rb") as original:
            source = original.read()
        os.remove(self.project.prefix + file)
        with open(self.project.prefix + file, "wb") as patched:
            patched.write(source[:start] + replacement.encode() + source[end:])

    def _endless(self) -> None:
        self.flags.header[ENDLESS] = 1
        self.exit(1)

    def work(self, tests: list[Test], groups: dict[str, list[Test]]) -> None:
        for stays in range(_MAX_STAYS):
            if self.request["rebinds"]:
                self.rebinding.apply(self.request["site"])
            is_as_before = self._try(groups, is_shared=stays > 0)
            self.framework.finish()
            is_clean = not (self.watch.started or self.watch.wrote or has_threads())
            if not (is_as_before and is_clean and self.request["may_share"]) or stays + 1 == _MAX_STAYS:
                return
            self.flags.header[PATIENCE] = _ENDLESS_PATIENCE
            self.channel.send({"ended": 0, "stays": True, "units": marked(self.flags.seen)})
            self.request = self.channel.receive()
            if not self.request.get("may_share"):
                return
            del self.request["tests"][_SHARED_TESTS:]
            self.flags.clear()
            self.flags.switch(self.request["mutant"], self.request["site"])

    def _cases(self, groups: dict[str, list[Test]]) -> Iterator[tuple[int, _Known, Test]]:
        """A mutant that runs at import can change how many cases a test has. The last known case stands for more."""
        for position, number in enumerate(self.request["tests"]):
            known = _Known(*self.config["tests"][number])
            for test in groups.get(known.group, [])[known.ordinal : None if known.is_last else known.ordinal + 1]:
                yield position, known, test

    def _try(self, groups: dict[str, list[Test]], is_shared: bool) -> bool:
        """Whether a test has failed, and has then behaved as usual on the original code."""
        request, cases = self.request, self._cases(groups)
        case, previous, turn = next(cases, None), None, 0
        state = self.state if request["compares_state"] and not is_shared else None
        if state:
            self.framework.before_teardown(self._note_state)
        while case:
            position, known, test = case
            case = next(cases, None)
            # A test that is repeated meets other random numbers each time.
            turn = turn + 1 if test is previous else request["turn"]
            previous, self.flags.header[POSITION] = test, position
            limits = known.shared_limits if is_shared else known.limits
            self.limit(*limits)
            error = self.run(test, case[2] if case else None, request["careful"], turn)
            if error:
                self.state = None
                # The failure stands even if a second look at it goes wrong.
                self.channel.send({"failure": {**self.explain(error), "position": position}})
                is_plain = request["mutant"] == NO_MUTANT or request["careful"]
                return not is_plain and self._second_look(test, known, limits, isinstance(error, Doubtful))
        # What a program or a server keeps cannot be seen from here.
        if state and not (self.watch.started or self.watch.connected):
            self.limit(*_STATE_LIMITS)
            self.channel.send({"state": state.finish(self.watch.wrote)})
        self.channel.send({"failure": None})
        return False

    def _note_state(self, value: object) -> None:
        if self.state:
            with self.clock_stopped(_STATE_LIMITS[0]):
                self.state.note(value)

    def _second_look(self, test: Test, known: _Known, limits: Json, is_doubtful: bool) -> bool:
        """Runs a failed test again on the mutant, and then on the original if this process can go back to that."""
        can_switch = self.request["fork_at"] is None and not self.config["from_start"] and not self.request["patch"]
        is_quick = can_switch and not is_doubtful
        self.limit(*limits)
        repeats = self.run(test, test, not is_quick, 0) is not None
        passes, is_as_before = self._on_original(test, known, limits) if can_switch else (0, False)
        # What fails on the original too may be the shortcut's doing, so only a careful run can confirm it.
        self.channel.send({"repeats": repeats and (passes > 0 or not is_quick), "passes": passes})
        return repeats and passes > 0 and is_as_before

    def _on_original(self, test: Test, known: _Known, limits: Json) -> tuple[int, bool]:
        """How often the test has passed in this process, or 0 if it fails, and whether it took its usual path."""
        flags, start = self.flags, self.clock()
        self.rebinding.undo()
        flags.record()
        flags.clear_hits()
        self.limit(*limits)
        if self.run(test, test, False, 0):
            return 0, False
        is_as_before, passes = self.path() == known.path, self._passes.get(test.name, 0) + 1
        flags.switch(NO_MUTANT, 0)
        while passes < _REPEATS and self.clock() - start < _REPEATING_SECONDS:
            self.limit(*limits)
            if self.run(test, test, False, passes):
                return 0, False
            passes += 1
        self._passes[test.name] = passes
        return passes, is_as_before
