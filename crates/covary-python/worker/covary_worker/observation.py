"""Runs tests on the original code, and reports what each one does."""

from __future__ import annotations

import contextlib
import os
import random
import re
import sys
import sysconfig
from collections.abc import Callable
from importlib.machinery import EXTENSION_SUFFIXES

from .encode import Json
from .flags import POSITION, UNLIMITED, marked
from .framework import Test, in_order
from .job import Job, seed_of

_TEST_SECONDS = 300
_MAX_PATTERNS = 400


class Observation(Job):
    def begin(self) -> None:
        self.flags.record()
        self.watch.noting = True
        self._listening: Callable[[], contextlib.AbstractContextManager[None]] = contextlib.nullcontext
        if self.request["record"]:
            from .record import Recorder

            files = frozenset(self.project.prefix + file for file in self.request["record"])
            mutators = self.request["mutators"]
            recorder = Recorder(self.project, files, mutators, lambda call: self.channel.send({"call": call}))
            self._listening = recorder.listening

    def work(self, tests: list[Test], groups: dict[str, list[Test]]) -> None:
        flags, watch, turn, careful = self.flags, self.watch, self.request["turn"], self.request["careful"]
        tests = in_order(tests, self.request["order"])
        tests = [tests[number] for number in self.request["observe"]]
        prefix, sources = self.project.prefix, {path for path, _ in self.config["compiled"]}
        chance, untouched = random.random, random.Random()
        for position, test in enumerate(tests):
            flags.clear()
            flags.header[POSITION] = position
            self.limit(_TEST_SECONDS, UNLIMITED)
            watch.started = False
            watch.read_source.clear()
            untouched.seed(seed_of(test, turn))
            start = self.clock()
            with self._listening():
                error = self.run(test, tests[position + 1] if position + 1 < len(tests) else None, careful, turn)
            seen = {
                "seconds": self.clock() - start,
                "failure": self.explain(error)["message"] if error else None,
                "steps": flags.steps,
                "hits": [(site, flags.hits[site]) for site in marked(flags.hits)],
                "off_edge": flags.off_edge(),
                "path": self.path(),
                "units": marked(flags.seen),
                "reads": [file for path in watch.read_source if (file := path.removeprefix(prefix)) in sources],
                "uses_chance": chance() != untouched.random(),
                "starts_programs": watch.started,
            }
            self.channel.send({"seen": seen})
            # Covary asks its guard what this test did, before the next one starts.
            self.channel.receive()
        self.channel.send({"habits": self._habits()})

    def _habits(self) -> Json:
        home = os.path.join(sysconfig.get_path("stdlib"), "")
        loaded = ((name, getattr(module, "__dict__", {}).get("__file__")) for name, module in list(sys.modules.items()))
        files = {name: file for name, file in loaded if isinstance(file, str) and "__main__" not in name}
        standard = [name for name, file in files.items() if file.startswith(home) and "-packages" not in file]
        # A private module that is imported by itself can leave its public one without its native parts.
        public = [name for name in standard if not name.startswith("_")]
        native = {name for name, file in files.items() if file.endswith(tuple(EXTENSION_SUFFIXES))}
        if native - set(standard) or "_ctypes" in sys.modules:
            # Native code reads variables unseen.
            self.watch.tell("variables", "")
        compiled = [key for key in vars(re).get("_cache", {}) if key[0] is str and key[1].isascii()]
        return {"modules": public, "patterns": [(key[1], key[2]) for key in compiled[-_MAX_PATTERNS:]]}
