"""Runs tests on the original code, and reports what each one does."""

from __future__ import annotations

import os
import random
import re
import sys
import sysconfig

from .board import POSITION, UNLIMITED, marked
from .encode import Json
from .framework import Test
from .job import Job, seed_of

_TEST_SECONDS = 300
_MAX_PATTERNS = 400


class Observation(Job):
    def begin(self) -> None:
        self.board.record()
        self.watch.noting = True

    def work(self, tests: list[Test], groups: dict[str, list[Test]]) -> None:
        board, watch, turn, careful = self.board, self.watch, self.request["turn"], self.request["careful"]
        tests = [tests[number] for number in self.request["observe"]]
        prefix, sources = self.project.prefix, {path for path, _ in self.config["compiled"]}
        chance, untouched = random.random, random.Random()
        for position, test in enumerate(tests):
            board.clear()
            board.header[POSITION] = position
            self.limit(_TEST_SECONDS, UNLIMITED)
            watch.started = watch.exclusive = False
            watch.refused.clear()
            watch.read_source.clear()
            untouched.seed(seed_of(test, turn))
            start = self.clock()
            error = self.run(test, tests[position + 1] if position + 1 < len(tests) else None, careful, turn)
            seen = {
                "seconds": self.clock() - start,
                "failure": self.explain(error)["message"] if error else None,
                "steps": board.steps,
                "hits": [(site, board.hits[site]) for site in marked(board.hits)],
                "path": self.path(),
                "units": marked(board.seen),
                "reads": [file for path in watch.read_source if (file := path.removeprefix(prefix)) in sources],
                "uses_chance": chance() != untouched.random(),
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
        compiled = [key for key in vars(re).get("_cache", {}) if key[0] is str and key[1].isascii()]
        return {"read": read, "modules": standard, "patterns": [(key[1], key[2]) for key in compiled[-_MAX_PATTERNS:]]}
