"""A scratch copy of the project, for a suite that writes in its own tree."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
import zlib

#: Such folders are large and seldom written to, so the copy only links to them.
_LINKED = frozenset((".git", ".hg", ".tox", ".nox", "node_modules"))
_LEFT_OUT = frozenset((".covary", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"))
#: These flags tell Covary's guard that a file is only being copied, which is no use of it.
_COPYING = os.O_RDONLY | os.O_SYNC | os.O_APPEND
_Listing = dict[str, tuple[int, int, int]]


class Mirror:
    """Keeps a folder as it was at the last `mark`. What went missing comes back from `original`, if that is given."""

    def __init__(self, folder: str, original: str = "", shared: tuple[str, ...] = ()) -> None:
        #: The `shared` folders are the user's to be written in, so the copy links to them.
        self.folder, self.original, self._shared = folder, original, shared
        self._marked: _Listing = {}
        if original:
            self._fetch("")
        else:
            os.makedirs(folder, exist_ok=True)

    def mark(self) -> None:
        self._marked = self._list("", {})

    def changes(self) -> list[tuple[str, int]]:
        """Each name that differs from the mark, with a checksum of its content. Locks hold a process's id."""
        now, changed = self._list("", {}), []
        for name in sorted({*now, *self._marked}):
            if now.get(name) != self._marked.get(name) and not name.endswith(".lock"):
                content = b""
                if name in now and stat.S_ISREG(now[name][0]):
                    with open(os.open(os.path.join(self.folder, name), _COPYING), "rb") as file:
                        content = file.read()
                changed.append((name, zlib.crc32(content) if name in now else -1))
        return changed

    def restore(self) -> None:
        now = self._list("", {})
        if now == self._marked:
            return
        for name in sorted(now, reverse=True):
            is_known = name in self._marked
            if not is_known or (now[name] != self._marked[name] and self._has_original(name)):
                _remove(os.path.join(self.folder, name).rstrip("/"))
        for name in sorted(self._marked):
            path = os.path.join(self.folder, name)
            if not os.path.lexists(path):
                if self._has_original(name):
                    self._fetch(name)
                elif stat.S_ISDIR(self._marked[name][0]):
                    os.mkdir(path)
        self.mark()

    def _has_original(self, name: str) -> bool:
        return bool(self.original) and os.path.lexists(os.path.join(self.original, name))

    def _list(self, name: str, found: _Listing) -> _Listing:
        path = os.path.join(self.folder, name)
        with contextlib.suppress(OSError):
            about = os.lstat(path)
            if stat.S_ISDIR(about.st_mode):
                found[name] = (stat.S_IFDIR, 0, 0)
                if about.st_mode & stat.S_IRWXU != stat.S_IRWXU:
                    os.chmod(path, about.st_mode | stat.S_IRWXU)
                for entry in os.listdir(path):
                    self._list(os.path.join(name, entry), found)
            else:
                found[name] = (about.st_mode, about.st_size, about.st_ctime_ns)
        return found

    def _fetch(self, name: str) -> None:
        source, copy = os.path.join(self.original, name), os.path.join(self.folder, name)
        is_environment = any(os.path.exists(os.path.join(source, mark)) for mark in ("pyvenv.cfg", "conda-meta"))
        if os.path.islink(source):
            inside = os.path.realpath(source).startswith(os.path.join(self.original, ""))
            within = os.path.relpath(os.path.realpath(source), os.path.dirname(source))
            os.symlink(within if inside else os.path.realpath(source), copy)
        elif name and (os.path.basename(name) in _LINKED or is_environment or source in self._shared):
            os.symlink(source, copy)
        elif os.path.isdir(source):
            os.makedirs(copy, exist_ok=True)
            with contextlib.suppress(PermissionError):
                for entry in set(os.listdir(source)) - _LEFT_OUT:
                    self._fetch(os.path.join(name, entry))
        elif os.path.isfile(source):
            with contextlib.suppress(PermissionError):
                with open(os.open(source, _COPYING), "rb") as content, open(copy, "wb") as output:
                    shutil.copyfileobj(content, output)
                shutil.copystat(source, copy)


def _remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path, ignore_errors=True)
    else:
        with contextlib.suppress(OSError):
            os.remove(path)
