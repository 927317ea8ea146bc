"""Notes what tests read, write and start, and refuses what the kernel's guard on files leaves open."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from .guard import FILE_EVENTS, WRITING

#: For each event, the place of the folder's descriptor that its paths may be relative to.
_RELATIVE_TO = {
    "os.remove": 1,
    "os.rmdir": 1,
    "shutil.rmtree": 1,
    "os.mkdir": 2,
    "os.symlink": 2,
    "os.rename": 2,
    "os.link": 2,
    "os.chmod": 2,
    "os.chown": 3,
    "os.utime": 3,
}
_ATTRIBUTES = frozenset(("os.chmod", "os.chown", "os.utime", "os.setxattr", "os.removexattr"))
_STARTS = frozenset(("subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.fork"))
_WATCHED = frozenset(FILE_EVENTS) | _ATTRIBUTES | _STARTS | {"os.kill", "socket.bind", "sqlite3.connect"}


class Watch:
    def __init__(self, own: list[str], shared: list[str], confined: bool, kernel_guards: bool) -> None:
        #: Folders that may be written to: this process's own, and those that it shares with others.
        self._own = tuple(os.path.join(folder, "") for folder in own)
        self._shared = tuple(os.path.join(folder, "") for folder in shared)
        self.writable = self._own + self._shared
        self._confined, self._kernel_guards = confined, kernel_guards
        self.noting = False
        self.read: set[str] = set()
        self.read_source: set[str] = set()
        self.refused: set[str] = set()
        self.on_refusal: Callable[[str], None] = lambda _: None
        self.started = False
        self.wrote = False
        #: Whether something was used that two runs at once would fight over.
        self.exclusive = False

    def install(self) -> None:
        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event in _WATCHED:
                self._judge(event, args)

        sys.addaudithook(hook)

    def _judge(self, event: str, args: tuple[Any, ...]) -> None:
        if event in _STARTS:
            self.started = True
        elif event == "socket.bind":
            self.exclusive |= isinstance(args[1], tuple) and bool(args[1][1])
        elif event == "os.kill":
            if args[0] == -1:
                raise PermissionError("Covary does not let a mutant signal every process")
        elif event == "sqlite3.connect" or (event == "open" and not args[2] & WRITING):
            if self.noting and isinstance(args[0], (str, bytes, os.PathLike)):
                path = os.path.abspath(os.fsdecode(args[0]))
                self.read.add(path)
                # Tracebacks and warnings quote the source, which is no use of it as data.
                if path.endswith(".py") and sys._getframe(1).f_back and not _is_quoting(sys._getframe(2)):
                    self.read_source.add(os.path.realpath(path))
        else:
            for place in (0,) if event in _ATTRIBUTES else FILE_EVENTS[event][1]:
                if args[place] is not None and not isinstance(args[place], int):
                    self._write(event, _full_path(event, os.fsdecode(args[place]), args))

    def _write(self, event: str, path: str) -> None:
        inside = os.path.join(path, "")
        self.wrote |= path != os.devnull
        if inside.startswith(self._own) or (event == "os.mkdir" and os.path.isdir(path)):
            return
        if not self._confined or inside.startswith(self._shared):
            self.exclusive = True
            return
        if not self.refused:
            self.on_refusal(path)
        self.refused.add(path)
        # An `open` may be relative to a descriptor that the event does not name, so the kernel knows better.
        if event in _ATTRIBUTES or not self._kernel_guards:
            raise PermissionError(f"Covary does not let a mutant's tests change {path!r}")


def _is_quoting(frame: FrameType) -> bool:
    return frame.f_globals.get("__name__") in ("tokenize", "linecache", "runpy", "importlib._bootstrap_external")


def _full_path(event: str, path: str, args: tuple[Any, ...]) -> str:
    place = _RELATIVE_TO.get(event, len(args))
    descriptor = args[place] if place < len(args) else None
    if isinstance(descriptor, int) and descriptor >= 0:
        path = os.path.join(f"/dev/fd/{descriptor}", path)
    if event == "open" or event in _ATTRIBUTES:
        return path if path in ("/dev/stdout", "/dev/stderr") else os.path.realpath(path)
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)
