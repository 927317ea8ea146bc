"""The switches that instrumented code reads, and the marks that it leaves.

Every Python that a test starts loads this module too, so it imports little.
"""

from __future__ import annotations

import _imp
import _operator
import builtins
import marshal
import mmap
import os
from importlib.machinery import SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType

#: The words at the start of the flags. The last four let a watching process follow a test run.
MUTANT, SITE, RECORDING, POSITION, BEAT, PATIENCE, ENDLESS = range(7)
NO_MUTANT = -1
#: Stands for a mutant that raises, to prove that a failure would be noticed.
CANARY = -2
UNLIMITED = 1 << 62
_HEADER_BYTES = 32
_MOST_HITS = 255
_PLAIN = (int, float, str, bytes)
_AS_FLAGS = bytes([0] + [1] * 255)


class Canary(BaseException):
    """The forced failure."""


class MutantFlags:
    """With a `path`, the flags is shared with every process that opens it."""

    def __init__(self, sites: int, units: int, path: str = "") -> None:
        size = _HEADER_BYTES + 2 * sites + units
        if path:
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT)
            os.ftruncate(descriptor, size)
            memory = memoryview(mmap.mmap(descriptor, size))
            os.close(descriptor)
        else:
            memory = memoryview(bytearray(size))
        self.header = memory[:_HEADER_BYTES].cast("i")
        #: How often each site was reached while recording, and whether each function was entered.
        self.hits = memory[_HEADER_BYTES : _HEADER_BYTES + sites]
        self.seen = memory[_HEADER_BYTES + 2 * sites :]
        #: How often each site compared two plain values that were not equal.
        self._apart = memory[_HEADER_BYTES + sites : _HEADER_BYTES + 2 * sites]
        self.on = bytearray(sites)
        #: Turns of loops so far, and the number at which `on_endless` is called.
        self.steps, self.limit = 0, UNLIMITED
        self.on_endless: Callable[[], None] = lambda: None
        #: Called when a site is first reached while recording. It may switch a mutant on.
        self.on_first_hit: Callable[[int], None] | None = None
        self._recording = False
        self._mutant = NO_MUTANT
        self._none, self._all, self._unseen = bytes(sites), b"\1" * sites, bytes(units)
        names: dict[str, object]
        names = {"on": self.on, "hit": self._hit, "seen": self.seen, "tick": self._tick, "now": NO_MUTANT}
        names.update(again=lambda *_: None, compare=self._compare)
        vars(builtins).update({f"__covary_{name}__": value for name, value in names.items()})

    def _hit(self, site: int) -> bool:
        if self._recording:
            count = self.hits[site]
            if count < _MOST_HITS:
                self.hits[site] = count + 1
            else:
                self.on[site] = 0
            if count or self.on_first_hit is None:
                return False
            self.on_first_hit(site)
        if self._mutant == CANARY:
            raise Canary
        return self._mutant != NO_MUTANT

    def _compare(self, site: int, how: str, left: object, right: object) -> object:
        if type(left) in _PLAIN and type(right) in _PLAIN and left != right:
            self._apart[site] = min(self._apart[site] + 1, _MOST_HITS - 1)
        return getattr(_operator, how)(left, right)

    def off_edge(self) -> list[int]:
        """The comparisons that were reached, and would each time have given the same if their boundary had moved."""
        return [site for site in marked(self._apart) if self._apart[site] == self.hits[site]]

    def _tick(self) -> None:
        self.steps += 1
        if self.steps > self.limit:
            self.on_endless()

    def record(self) -> None:
        """Runs the original code from now on, and notes what it reaches."""
        self.switch(NO_MUTANT, 0)
        self._recording, self.header[RECORDING] = True, 1
        self.on[:] = self._all

    def switch(self, mutant: int, site: int) -> None:
        self._recording, self._mutant = False, mutant
        self.header[MUTANT], self.header[SITE], self.header[RECORDING] = mutant, site, 0
        vars(builtins)["__covary_now__"] = mutant
        self.on[:] = self._none
        if mutant != NO_MUTANT:
            self.on[site] = 1

    def follow(self) -> None:
        """Does as the process that shares this flags does."""
        self._recording, self._mutant = bool(self.header[RECORDING]), self.header[MUTANT]
        vars(builtins)["__covary_now__"] = self._mutant
        if self._recording:
            self.on[:] = self._all
        elif self._mutant != NO_MUTANT:
            self.on[self.header[SITE]] = 1

    def clear(self) -> None:
        self.seen[:], self.steps = self._unseen, 0
        self.clear_hits()

    def clear_hits(self) -> None:
        self.hits[:] = self._apart[:] = self._none
        if self._recording:
            self.on[:] = self._all


def marked(marks: memoryview) -> list[int]:
    """The places that are not zero."""
    flags, places = marks.tobytes().translate(_AS_FLAGS), []
    place = flags.find(1)
    while place >= 0:
        places.append(place)
        place = flags.find(1, place + 1)
    return places


class Instrumented:
    """The compiled schemata, by the real path of each source file."""

    def __init__(self, files: dict[str, str]) -> None:
        self.files = files
        self._names = {os.path.basename(path) for path in files}

    def code_for(self, path: str) -> CodeType | None:
        is_known = os.path.basename(path) in self._names or os.path.islink(path)
        compiled = self.files.get(os.path.realpath(path)) if is_known else None
        if compiled is None:
            return None
        with open(compiled, "rb") as file:
            code: CodeType = marshal.loads(file.read())
        vars(_imp)["_fix_co_filename"](code, path)
        return code

    def install(self) -> None:
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            return self.code_for(loader.path) or usual(loader, fullname)

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010
