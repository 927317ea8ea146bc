"""Lets a worker make its calls on a mutant, or say which mutants each call reaches."""

from __future__ import annotations

import importlib
import sys

from .clock import Stopped
from .encode import Json
from .flags import NO_MUTANT, UNLIMITED, Instrumented, MutantFlags, marked
from .project import Project, describe

#: The turns of loops that importing a mutant may take, beyond a multiple of the original's.
_IMPORT_STEPS = 1_000_000


class Switch:
    def __init__(self, project: Project, config: Json) -> None:
        self.project = project
        self.flags = MutantFlags(config["sites"], config["units"])
        self.flags.on_endless = self._stop
        self.instrumented = Instrumented({project.prefix + path: code for path, code in config["compiled"]})
        self.endless = False
        self._limit = UNLIMITED
        self.flags.record()

    def _stop(self) -> None:
        self.endless = True
        raise Stopped

    def imported(self) -> list[int]:
        """The sites that loading has reached."""
        return marked(self.flags.hits)

    def choose(self, choice: Json, modules: list[str]) -> Json:
        """Switches a fork to a mutant, or to the original. It gives the fault that importing the mutant ends in."""
        flags = self.flags
        if choice is None:
            flags.switch(NO_MUTANT, 0)
            return None
        mutant, site, self._limit = choice
        flags.switch(mutant, site)
        if not flags.hits[site]:
            return None
        flags.limit = 100 * flags.steps + _IMPORT_STEPS
        for name, module in list(sys.modules.items()):
            if self.project.has(module):
                del sys.modules[name]
        try:
            for name in modules:
                importlib.import_module(name)
        except BaseException as error:
            return {"fault": "budget"} if self.endless else {"fault": "died", "message": f"raised {describe(error)}"}
        return None

    def begin_call(self, surveying: bool) -> None:
        self.flags.steps, self.flags.limit, self.endless = 0, self._limit, False
        if surveying:
            self.flags.record()
            self.flags.clear()

    def end_call(self, answer: Json, surveying: bool) -> Json:
        if self.endless:
            return {"fault": "budget"}
        if not surveying:
            return answer
        flags = self.flags
        return {"traced": answer, "sites": marked(flags.hits), "units": marked(flags.seen), "steps": flags.steps}
