"""Notes what only the interpreter can see of a test: which variables it reads, and why it opens a file."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

from .encode import Json
from .guard import FILE_EVENTS, WRITING

_STARTS = frozenset(("subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork"))
_LISTS = frozenset(("os.listdir", "os.scandir"))
_WATCHED = frozenset(FILE_EVENTS) | _STARTS | _LISTS | {"os.chmod", "socket.connect", "sqlite3.connect"}
#: These list folders in search of modules and tests, and what they find is noticed in other ways.
_SEARCHERS = frozenset(("importlib", "_frozen_importlib_external", "_pytest", "covary_worker", "pkg_resources"))
_WALKERS = frozenset(("os", "pathlib", "glob"))
_QUOTERS = ("tokenize", "linecache", "runpy", "importlib._bootstrap_external")


class Watch:
    def __init__(self, send: Callable[[Json], None]) -> None:
        self._send = send
        self._told: set[tuple[str, str]] = set()
        self.noting = False
        self.read_source: set[str] = set()
        #: The ids of the functions whose defaults were read.
        self.inspected: set[int] = set()
        self.started = False
        self.wrote = False
        self.connected = False

    def install(self) -> None:
        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event in _WATCHED:
                self._note(event, args)
            elif event == "object.__getattr__" and self.noting and args[1].endswith("defaults__"):
                self.inspected.add(id(args[0]))

        environment: Any = type(os.environ)
        read_one, read_all = environment.__getitem__, environment.__iter__

        def get_item(variables: Any, name: Any) -> Any:
            self.tell("variable", os.fsdecode(name) if isinstance(name, bytes) else str(name))
            return read_one(variables, name)

        def iterate(variables: Any) -> Iterator[Any]:
            self.tell("variables", "")
            names: Iterator[Any] = read_all(variables)
            return names

        environment.__getitem__, environment.__iter__ = get_item, iterate
        sys.addaudithook(hook)

    def tell(self, kind: str, name: str) -> None:
        """Tells Covary, once, of something that verdicts rest on."""
        if (kind, name) not in self._told:
            self._told.add((kind, name))
            self._send({"uses": [kind, name.encode(errors="replace").decode()]})

    def _note(self, event: str, args: tuple[Any, ...]) -> None:
        if event in _STARTS:
            self.started = True
        elif event == "socket.connect":
            self.connected = True
        elif event in _LISTS:
            if not isinstance(args[0], int) and _lister(sys._getframe(1)) not in _SEARCHERS:
                self.tell("folder", os.path.abspath(os.fsdecode(args[0] or ".")))
        elif event == "open" and not args[2] & WRITING:
            is_source = self.noting and not isinstance(args[0], int) and os.fsdecode(args[0]).endswith(".py")
            # Tracebacks and warnings quote the source, which is no use of it as data.
            if is_source and _caller(sys._getframe(1)) not in _QUOTERS:
                self.read_source.add(os.path.realpath(os.fsdecode(args[0])))
        else:
            self.wrote |= args[0] != os.devnull


def _caller(hook: FrameType) -> str:
    """The module whose code set off the audit hook."""
    return str(hook.f_back.f_globals.get("__name__")) if hook.f_back else "covary_worker"


def _lister(hook: FrameType) -> str:
    """The package that has asked for a folder to be listed."""
    while (package := _caller(hook).partition(".")[0]) in _WALKERS and hook.f_back:
        hook = hook.f_back
    return package
