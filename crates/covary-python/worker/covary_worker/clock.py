"""Stops a call that takes too long: by its count of statements where that is known, else by the clock."""

from __future__ import annotations

import os
import signal
import time
from types import FrameType
from typing import Any, Callable

from .project import Project

_TICK = 0.01
#: A process that goes this long without using a tick of CPU time is waiting, and is woken.
_STALL = 0.5
#: A call that is waiting rather than computing gets this many times its limit.
_WAITING_FACTOR = 2
_IMPORT_SECONDS = 7.0


class Stopped(BaseException):
    """Raised inside a call to end it. `except Exception` does not catch it."""


class Clock:
    """The same timers serve every call, so that starting a call costs no system call."""

    def __init__(self) -> None:
        #: The number of the call in progress, or 0 between calls.
        self.call = 0
        self.expired = False
        #: Set at each tick, for whoever wants to do something now and then.
        self.ticked = False
        self._limit = 0.0
        self._seen = 0
        self._since = (0.0, 0.0)
        self._begun = 0.0
        self._parent = 0

    def start(self, seconds: float) -> None:
        self._limit, self._parent = seconds, os.getppid()
        signal.signal(signal.SIGALRM, self._tick)
        signal.signal(signal.SIGPROF, self._tick)
        # Even `open` can be interrupted while the guard judges it, and few callers try again.
        signal.siginterrupt(signal.SIGPROF, False)
        signal.setitimer(signal.ITIMER_PROF, _TICK, _TICK)
        self._wind()

    def stop(self) -> None:
        self._limit = 0.0
        for timer in (signal.ITIMER_PROF, signal.ITIMER_REAL, signal.ITIMER_VIRTUAL):
            signal.setitimer(timer, 0)

    def _wind(self) -> None:
        signal.setitimer(signal.ITIMER_REAL, _STALL, _STALL)
        # Native code can keep `_tick` from running. This timer's signal then ends the process.
        signal.setitimer(signal.ITIMER_VIRTUAL, self._limit + 0.2)

    def _tick(self, _signal: int, frame: FrameType | None) -> None:
        if os.getppid() != self._parent:
            os._exit(1)
        if not self._limit:
            return
        self._wind()
        self.ticked = True
        now = (time.process_time(), time.monotonic())
        if self.call != self._seen or not self.call:
            self._seen, self._since, self._begun = self.call, now, now[1]
            return
        if now[1] - self._begun < _WAITING_FACTOR * _IMPORT_SECONDS and _is_importing(frame):
            # What a library loads on its first use is not the call's own work.
            self._since = now
        used = max(now[0] - self._since[0], (now[1] - self._since[1]) / _WAITING_FACTOR - 0.5)
        if used > self._limit:
            if self.expired and used > self._limit + 0.5:
                # The call catches everything, so it can only be ended from outside.
                self.stop()
                signal.setitimer(signal.ITIMER_VIRTUAL, 0.001)
                while True:
                    pass
            self.expired = True
            raise Stopped


def _is_importing(frame: FrameType | None) -> bool:
    while frame is not None and "importlib._bootstrap" not in frame.f_code.co_filename:
        frame = frame.f_back
    return frame is not None


class Tracer:
    """Counts the statements that one call runs in the project, and notes those in one file."""

    def __init__(self, project: Project, file: str, budget: int) -> None:
        self.lines: set[int] = set()
        self.steps = self.library_calls = 0
        self.budget = budget
        self._project, self._file = project, file

    def on_call(self, frame: FrameType, _event: str, _arg: object) -> Callable[..., Any] | None:
        own = self._project.own_file(frame.f_code.co_filename)
        if not own or frame.f_code.co_name == "<module>":
            self.library_calls += "covary_worker" not in frame.f_code.co_filename
            return None
        return self._note if own == self._file else self._count

    def _count(self, _frame: FrameType, _event: str, _arg: object) -> Callable[..., Any]:
        self.steps += 1
        if self.steps > self.budget:
            raise Stopped
        return self._count

    def _note(self, frame: FrameType, event: str, arg: object) -> Callable[..., Any]:
        if event == "line":
            self.lines.add(frame.f_lineno)
        self._count(frame, event, arg)
        return self._note
