"""The worker's side of the protocol: load a module once, then answer calls from disposable forks."""

from __future__ import annotations

import gc
import json
import os
import sys
import warnings

from .calls import Caller
from .clock import Tracer
from .encode import Json
from .guard import Guard
from .project import Project, UnavailableError, load

_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder().decode
#: Answers are sent once this many are waiting, which keeps lines short.
_BUNDLE = 200


class Server:
    def __init__(self, project: Project) -> None:
        # The channel moves out of the way of code that reads stdin or prints.
        self.input = os.fdopen(os.dup(0), "rb")
        self.output = os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nothing, standard)
        self.project = project
        self.guard = Guard()
        self.caller = Caller(project, self.guard)
        #: The package whose import is all that this process has done, if that is so.
        self.pristine: str | None = None
        self.loaded = False

    def send(self, message: Json) -> None:
        self.output.write(b"\n" + _dumps(message).encode() + b"\n")
        self.output.flush()

    def receive(self) -> Json:
        line = self.input.readline()
        if not line:
            os._exit(0)
        return _loads(line.decode())

    def run(self) -> None:
        self.send({"hello": 1})
        while True:
            request = self.receive()
            if "load" in request:
                try:
                    self.load(request["load"], request["file"], request["guard"])
                    self.send({})
                except UnavailableError as error:
                    self.send({"error": str(error)})
            else:
                self.fork()

    def load(self, name: str, file: str, guarded: bool) -> None:
        package = name.partition(".")[0]
        if self.loaded:
            # Reuse must leave no trace, or results would depend on which worker got which module.
            if self.pristine != package or name not in sys.modules:
                raise UnavailableError("this worker is taken")
        else:
            self.loaded = True
            sys.argv = [file]
            warnings.simplefilter("ignore")
            self.project.activate()
            if guarded:
                self.guard.install()
            load(package)
            self.pristine = package if name in sys.modules else None
        found = getattr(load(name), "__file__", None) or "a module built into Python"
        if os.path.realpath(found) != os.path.realpath(file):
            raise UnavailableError(f"importing {name} gives {found}, not the project's file")
        warnings.simplefilter("ignore")
        gc.freeze()

    def fork(self) -> None:
        if _has_threads():
            # Threads do not survive a fork, so this process does the work itself and is then replaced.
            self.work()
        before = set(os.listdir(self.guard.scratch))
        guarded, self.guard.active = self.guard.active, False
        child = os.fork()
        if child == 0:
            self.guard.active = guarded
            self.work()
        _, status = os.waitpid(child, 0)
        for name in set(os.listdir(self.guard.scratch)) - before:
            _remove(os.path.join(self.guard.scratch, name))
        self.guard.active = guarded
        self.send({"ended": status})

    def work(self) -> None:
        """Answers requests until told to end. It never returns."""
        try:
            if "random" in sys.modules and hasattr(sys.modules["random"], "seed"):
                sys.modules["random"].seed(0)
            self.send({})
            while "end" not in (request := self.receive()):
                if "doctests" in request:
                    from .record import record_doctests

                    record_doctests(self.caller, request["doctests"], self.send)
                else:
                    self.answer(request["calls"], request["with"])
            os._exit(0)
        finally:
            os._exit(70)

    def answer(self, calls: list[Json], options: Json) -> None:
        caller, clock, budget = self.caller, self.caller.clock, options["budget"]
        bundle = 1 if options["singly"] else _BUNDLE
        file = os.path.realpath(options["file"]) if budget else ""
        caller.encoder.size = options["size"]
        answers: list[Json] = []
        clock.start(options["seconds"])
        for call in calls:
            tracer = Tracer(self.project, file, budget) if budget else None
            answer = caller.answer(call, tracer)
            answers.append(
                {"traced": answer, "lines": sorted(tracer.lines), "steps": tracer.steps} if tracer else answer
            )
            if type(answer) is dict and answer.get("fault") in ("hung", "died"):
                break
            if len(answers) >= bundle or clock.ticked:
                self.send({"answers": answers})
                answers, clock.ticked = [], False
        clock.stop()
        self.send({"answers": answers, "done": True})


def _has_threads() -> bool:
    if os.path.isdir("/proc/self/task"):
        return len(os.listdir("/proc/self/task")) > 1
    return len(sys._current_frames()) > 1


def _remove(path: str) -> None:
    try:
        if os.path.isdir(path) and not os.path.islink(path):
            for name in os.listdir(path):
                _remove(os.path.join(path, name))
            os.rmdir(path)
        else:
            os.remove(path)
    except OSError:
        return
