"""The worker's side of the protocol: load a module once, then answer calls from disposable forks."""

from __future__ import annotations

import gc
import importlib
import os
import signal
import sys
import time
import warnings
from types import ModuleType

from .calls import Caller
from .channel import Channel
from .children import has_threads
from .clock import Stopped, Tracer
from .contexts import Contexts, entries, remove
from .encode import Json
from .flags import marked
from .guard import Guard, spare_waiting
from .project import Project, UnavailableError, load
from .switch import Switch

#: Answers are sent once this many are waiting, which keeps lines short.
_BUNDLE = 200
_IMPORT_SECONDS = 20


class Server:
    def __init__(self, project: Project, config: Json) -> None:
        channel = Channel()
        self.send, self.receive = channel.send, channel.receive
        self.switch = Switch(project, config) if "compiled" in config else None
        self.held_back = _prepare_assertions() if self.switch else {}
        self.modules: list[str] = []
        self.project = project
        self.guard = Guard()
        self.caller = Caller(project, self.guard, Contexts(project, config["within"]))
        self.django = config["django"] and (config["django"], config["django_root"])
        if "probed" in config:
            from .probes import Probing

            self.caller.probing = Probing(project, config["probed"])
        #: The package whose import is all that this process has done, if that is so.
        self.pristine: str | None = None
        self.loaded = False

    def run(self) -> None:
        while True:
            request = self.receive()
            if "load" in request:
                try:
                    self.load(request["load"], request["file"], request["guard"])
                    self.send({"sites": self.switch.imported()} if self.switch else {})
                except UnavailableError as error:
                    self.send({"error": str(error)})
            else:
                self.fork(request.get("mutant"))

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
            if self.switch:
                self.switch.instrumented.install()
            if self.caller.probing:
                self.caller.probing.install()
            if guarded:
                self.guard.install()
            if self.django:
                from .with_django import prepare_calls

                self.caller.contexts.always = prepare_calls(*self.django)
            load(package)
            self.pristine = package if name in sys.modules else None
        found = getattr(load(name), "__file__", None) or "a module built into Python"
        if os.path.realpath(found) != os.path.realpath(file):
            raise UnavailableError(f"importing {name} gives {found}, not the project's file")
        self.modules = [package, name]
        if guarded:
            spare_waiting()
        warnings.simplefilter("ignore")
        gc.freeze()

    def fork(self, mutant: Json) -> None:
        if has_threads():
            # Threads do not survive a fork, so this process does the work itself and is then replaced.
            self.work(mutant)
        before = entries(self.guard.scratch)
        guarded, self.guard.active = self.guard.active, False
        child = os.fork()
        if child == 0:
            self.guard.active = guarded
            self.work(mutant)
        _, status = os.waitpid(child, 0)
        for path in entries(self.guard.scratch) - before:
            remove(path)
        self.guard.active = guarded
        self.send({"ended": status})

    def work(self, mutant: Json) -> None:
        """Answers requests until told to end. It never returns."""
        try:
            fault = self.choose(mutant)
            if "random" in sys.modules and hasattr(sys.modules["random"], "seed"):
                sys.modules["random"].seed(0)
            if "numpy.random" in sys.modules:
                sys.modules["numpy.random"].seed(0)
            self.send({"fault": fault} if fault else {})
            while "end" not in (request := self.receive()):
                if "doctests" in request:
                    from .record import record_doctests

                    record_doctests(self.caller, request["doctests"], request["mutators"], self.send)
                elif "signatures" in request:
                    from .signatures import describe_all

                    describe_all(self.caller, request, self.send)
                elif "entered" in request:
                    self.send({"units": marked(self.switch.flags.seen) if self.switch else []})
                elif "assertion" in request:
                    self.check(request["assertion"], request["seconds"])
                else:
                    self.answer(request["calls"], request["with"])
            os._exit(0)
        finally:
            os._exit(70)

    def choose(self, mutant: Json) -> Json:
        if self.switch is None:
            return None
        # Importing a mutant may never end, and then this timer's signal ends the process.
        signal.setitimer(signal.ITIMER_VIRTUAL, _IMPORT_SECONDS)
        fault = self.switch.choose(mutant, self.modules)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        warnings.simplefilter("ignore")
        return fault

    def check(self, request: Json, seconds: float) -> None:
        from . import assertion

        sys.modules.update({**self.held_back, **sys.modules})
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        try:
            sys.path += self.project.spare_roots
            with self.caller.contexts.around([]):
                found = assertion.answer(request)
            self.send({"assertions": found})
        except (Exception, Stopped):
            self.send({"assertions": []})
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        self.send({"done": True})

    def answer(self, calls: list[Json], options: Json) -> None:
        caller, clock, budget = self.caller, self.caller.clock, options["budget"]
        switch, surveying = self.switch, options["surveying"]
        final = ("hung", "died", "budget") if switch else ("hung", "died")
        bundle = 1 if options["singly"] else _BUNDLE
        file = os.path.realpath(options["file"]) if budget else ""
        caller.encoder.size, caller.exploring = options["size"], options["exploring"]
        answers: list[Json] = []
        deadline = time.monotonic() + options["wall"]
        clock.start(options["seconds"])
        for call in calls:
            tracer = Tracer(self.project, file, budget) if budget else None
            if switch:
                switch.begin_call(surveying)
            answer = caller.answer(call, tracer)
            if switch:
                answer = switch.end_call(answer, surveying)
            if tracer:
                counts = {"steps": tracer.steps, "library": tracer.library_calls, "lazy": caller.was_lazy}
                answers.append({"traced": answer, "lines": sorted(tracer.lines), **counts})
            else:
                answers.append(caller.probing.report(answer) if caller.probing and surveying else answer)
            if type(answer) is dict and (clock.expired or answer.get("fault") in final):
                break
            if len(answers) >= bundle or clock.ticked:
                self.send({"answers": answers})
                answers, clock.ticked = [], False
                if time.monotonic() > deadline:
                    break
        clock.stop()
        self.send({"answers": answers, "done": True})


def _prepare_assertions() -> dict[str, ModuleType]:
    """Imports once what each fork would. It holds back unittest, which some code takes for a sign of tests."""
    for name in (f"{__package__}.assertion", "unittest"):
        importlib.import_module(name)
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == "unittest"}
