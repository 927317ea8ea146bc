"""One process that starts the test suite once, and runs each job in a fork of itself.

A job for code that runs at import is forked at the moment when that code is first reached. Any other is forked
once the tests are collected.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import random
import re
import sys
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from typing import NoReturn

from . import children, failure, subprocess_hook
from .attempt import Attempt
from .channel import Channel
from .encode import Json
from .flags import BEAT, ENDLESS, NO_MUTANT, PATIENCE, POSITION, Instrumented, MutantFlags, marked
from .framework import Framework, Test, in_order
from .job import Job
from .mirror import Mirror
from .observation import Observation
from .project import Project, describe_loading
from .rebinding import Rebinding
from .state import State
from .watch import Watch


class TestWorker:
    def __init__(self, config: Json) -> None:
        self.config, home = config, os.getcwd()
        original = folder = config["folder"]
        self.mirrors = [Mirror(os.path.join(home, name)) for name in ("tmp", "home")]
        if config["copy"]:
            folder = os.path.join(home, "copy", os.path.basename(original))
            self.mirrors.append(Mirror(folder, original, tuple(config["shared"])))
        self.channel = Channel()
        self.project = Project(folder, [_moved(root, original, folder) for root in config["roots"]])
        files = {os.path.join(top, path): code for top in (original, folder) for path, code in config["compiled"]}
        self.instrumented = Instrumented(files)
        layout = (config["sites"], config["units"], os.path.join(home, "flags"))
        self.flags = MutantFlags(*layout)
        self.rebinding = Rebinding()
        self.watch = Watch(self.channel.send)
        subprocess_hook.invite(os.path.join(home, "hook"), layout, self.instrumented, self.project.roots)
        os.chdir(folder)
        self.request: Json = None
        #: In a fork, what it is to do.
        self.job: Job | None = None
        self.wanted: set[str] | None = None
        self.cpu_seconds = 0.0
        self.passed: list[int] = []
        self.broken: dict[str, str] = {}
        self.framework: Framework
        self.state: State | None = None

    def run(self) -> NoReturn:
        self.request = self.channel.receive()
        self._warm_up()
        uses_pytest = self.config["pytest"] and find_spec("pytest") is not None
        django = self.config["django"] if not (uses_pytest and self.config["prefers_pytest"]) else None
        if self.config["needs_pytest"] and not uses_pytest and not django:
            self.channel.send({"trouble": self.config["needs_pytest"]})
            os._exit(0)
        from .with_pytest import WithPytest
        from .with_unittest import WithUnittest

        self.watch.noting = "collect" in self.request
        self.watch.install()
        self.flags.record()
        self.flags.on_first_hit = self._reached
        self.project.activate()
        self.instrumented.install()
        # As `python -m pytest` would, so that tests can import their own helpers.
        sys.path.append(os.getcwd())
        sys.argv[:] = ["manage.py", "test"] if django else ["pytest" if uses_pytest else "unittest"]
        try:
            tests = [os.path.abspath(file) for file in self.config["test_files"]]
            scratch, arguments = self.mirrors[0].folder, self.config["arguments"]
            if django:
                from .with_django import WithDjango

                os.chdir(_moved(self.config["django_root"], self.config["folder"], os.getcwd()))
                self.framework = WithDjango(django, arguments, self.project.prefix)
            else:
                self.framework = WithPytest(scratch, arguments) if uses_pytest else WithUnittest(tests)
            random.seed(0)
            if self.config["from_start"] and self.job is None:
                self._serve(lambda request: "collect" not in request)
            trouble = self.framework.collect(self)
        except BaseException as error:
            trouble = f"starting the tests raised {describe_loading(error)}"
        if self.job:
            self.job.end({"kind": "exception", "message": trouble})
        cause = next((f"{name} raised {why}" for name, why in self.broken.items()), trouble)
        self.channel.send({"trouble": cause})
        os._exit(0)

    def _warm_up(self) -> None:
        """Does once what the tests were seen to do on first use."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name in self.config["modules"]:
                with contextlib.suppress(Exception):
                    importlib.import_module(name)
            for pattern, flags in self.config["patterns"]:
                with contextlib.suppress(Exception):
                    re.compile(pattern, flags)

    def _reached(self, site: int) -> None:
        self.passed.append(site)
        if self.request.get("fork_at") == site:
            hits = self.flags.hits.tobytes()
            if not self._serve(lambda request: request.get("fork_at") == site):
                self.flags.record()
                self.flags.hits[:] = hits
                if self.request.get("fork_at") in self.passed:
                    self._give_up("passed")

    def not_collected(self, name: str, error: BaseException) -> None:
        found = failure.explain(error, self.is_own)
        if self.job is None:
            cause = error.__cause__ or error
            self.broken.setdefault(
                name, describe_loading(cause) if isinstance(cause, ImportError) else found["message"]
            )
        elif name not in self.config["broken"]:
            self.job.end({**found, "place": name})

    def is_own(self, filename: str) -> bool:
        return bool(self.project.own_file(filename))

    def collected(self, tests: list[Test]) -> NoReturn:
        self.flags.on_first_hit = None
        self.framework.prepare()
        if self.job is None:
            failure.prepare({test.file for test in tests})
            self.state = State(self.project, self.mirrors) if self.config["tests"] else None
        tests = in_order(tests, self.config["order"])
        groups: dict[str, list[Test]] = {}
        for test in tests:
            groups.setdefault(test.group, []).append(test)
        if self.job is None and "collect" in self.request:
            self._describe(tests)
            self.request = self.channel.receive()
        if self.job is None and not self._serve(lambda request: request.get("fork_at") not in self.passed):
            self._give_up("passed")
        if self.job:
            self.job.carry_out(self.framework, self.state, self.rebinding, tests, groups)
        os._exit(70)

    def _describe(self, tests: list[Test]) -> None:
        inside, steps, units = len(self.project.prefix), self.flags.steps, marked(self.flags.seen)
        self.channel.send(
            {
                "tests": [[t.name, t.group, self.project.own_file(t.file or "<")[inside:], t.function] for t in tests],
                "broken": self.broken,
                "sites": self.passed,
                "rebound": [] if self.config["from_start"] else self.rebinding.sites(units, self.watch.inspected),
                "steps": steps,
                "units": units,
            }
        )

    def _give_up(self, why: str) -> NoReturn:
        self.channel.send({"restart": why})
        os._exit(0)

    def _serve(self, is_for_here: Callable[[Json], bool]) -> bool:
        """Forks for each request that is for this moment. It returns true in a fork, and false in the test worker."""
        if not is_for_here(self.request):
            return False
        if children.has_threads():
            self._give_up("threads")
        spared, header, folder = children.own_children(), self.flags.header, os.getcwd()
        for mirror in self.mirrors:
            mirror.mark()
        gc.freeze()
        while is_for_here(self.request):
            self.flags.clear()
            header[POSITION], header[ENDLESS], header[PATIENCE] = -1, 0, self.config["start_patience"]
            header[BEAT] += 1
            child = os.fork()
            if child == 0:
                self.flags.on_first_hit = None
                kind = Observation if "observe" in self.request else Attempt
                self.job = kind(self.request, self.config, self.channel, self.flags, self.watch, self.project)
                self.wanted = self.job.groups()
                return True
            status = children.wait_for(child, self.flags)
            children.end_children(spared)
            for mirror in self.mirrors:
                mirror.restore()
            # The folder may have been removed and made again.
            os.chdir(folder)
            entered = marked(self.flags.seen)
            before, self.cpu_seconds = self.cpu_seconds, sum(os.times()[:4])
            ending = {"ended": status, "at": header[POSITION], "endless": header[ENDLESS], "units": entered}
            self.channel.send({**ending, "cpu": self.cpu_seconds - before})
            self.request = self.channel.receive()
        self.flags.switch(NO_MUTANT, 0)
        return False


def _moved(path: str, original: str, folder: str) -> str:
    inside = os.path.relpath(path, original)
    return path if inside.startswith("..") else os.path.normpath(os.path.join(folder, inside))
