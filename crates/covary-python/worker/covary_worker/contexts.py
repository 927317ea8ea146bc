"""What stands round a call: the user's own context managers, and a fresh database and scratch folder."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from typing import Any, Callable

from .encode import Json
from .project import Project, UnavailableError, describe


class Contexts:
    def __init__(self, project: Project, within: list[Json]) -> None:
        """`within` has the kind and the name of each call that needs a context, and that context's dotted path."""
        self._project = project
        self._paths = {(kind, name): path for kind, name, path in within}
        #: One for every call.
        self.always: Callable[[], Any] | None = None

    def are_needed(self) -> bool:
        return bool(self._paths or self.always)

    @contextlib.contextmanager
    def around(self, call: Json) -> Iterator[None]:
        """A fault of a context's is no fault of the target's."""
        with contextlib.ExitStack() as stack:
            if self.always:
                stack.enter_context(self.always())
            for path in dict.fromkeys(self._needed_by(call)):
                stack.enter_context(self._context(path))
            yield

    @contextlib.contextmanager
    def _context(self, path: str) -> Iterator[None]:
        found = self._project.find(path)
        try:
            with found():
                yield
        except Exception as error:
            raise UnavailableError(f"the helper {path} raised {describe(error)}") from None

    def _needed_by(self, part: Json) -> Iterator[str]:
        """The calls that build its arguments count too."""
        if type(part) is list and len(part) > 2 and type(part[0]) is str and type(part[1]) is str:
            yield from filter(None, [self._paths.get((part[0], part[1]))])
        for inner in part if type(part) is list else part.values() if type(part) is dict else ():
            yield from self._needed_by(inner)


def entries(scratch: str) -> set[str]:
    """What the scratch folder holds, and the stand-in for the home folder in it."""
    folders = [folder for folder in (scratch, os.path.join(scratch, "home")) if not os.path.islink(folder)]
    return {os.path.join(folder, name) for folder in filter(os.path.isdir, folders) for name in os.listdir(folder)}


def remove(path: str) -> None:
    try:
        if os.path.isdir(path) and not os.path.islink(path):
            for name in os.listdir(path):
                remove(os.path.join(path, name))
            os.rmdir(path)
        else:
            os.remove(path)
    except OSError:
        return
