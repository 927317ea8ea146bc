"""Notes the arguments that the project's functions get while its own tests and doctests run."""

from __future__ import annotations

import contextlib
import dataclasses
import doctest
import os
import sys
from collections.abc import Iterator
from inspect import CO_OPTIMIZED, CO_VARARGS
from types import CodeType, FrameType
from typing import Any, Callable

from .calls import Caller
from .encode import Encoder, Json, UnwritableError, class_path
from .project import Project

#: Distinct calls kept for one function. After the first few, they are sampled ever more thinly.
_MAX_CALLS = 200
_DENSE_CALLS = 80
_MAX_OBJECTS = 20_000
_MAX_SIZE = 2000
_DOCTEST_SECONDS = 2.0


class RecipeEncoder(Encoder):
    """Writes an object as the constructor call that made it. It runs none of the project's code."""

    def __init__(self, project: Project) -> None:
        super().__init__(project, _MAX_SIZE)
        #: By `id`: the object, which is kept so that the `id` stays its own, and its constructor's arguments.
        self.origins: dict[int, tuple[Any, list[Json]]] = {}

    def cycle(self, distance: int) -> Json:
        raise UnwritableError

    def instance(self, value: Any, cls: type) -> Json:
        if id(value) in self.origins:
            keywords = self.origins[id(value)][1]
        elif dataclasses.is_dataclass(cls):
            names = [field.name for field in dataclasses.fields(cls) if field.init]
            keywords = self.pairs([(name, object.__getattribute__(value, name)) for name in names])
        elif hasattr(cls, "__attrs_attrs__"):
            names = [field.name for field in cls.__attrs_attrs__ if field.init]
            keywords = self.pairs([(name.lstrip("_"), object.__getattribute__(value, name)) for name in names])
        elif isinstance(value, tuple):
            keywords = self.pairs(list(zip(getattr(cls, "_fields", ()), value)))
        else:
            raise UnwritableError
        return {"class": class_path(cls), "recipe": ["f", class_path(cls), [], keywords]}


class Recorder:
    def __init__(self, project: Project, files: frozenset[str] | None, emit: Callable[[Json], None]) -> None:
        self._project, self._files, self._emit = project, files, emit
        self._encoder = RecipeEncoder(project)
        self._process = os.getpid()
        #: For each function of the project: how often it was called, and the calls that were kept.
        self._functions: dict[int, tuple[CodeType, list[int], set[str]]] = {}
        self._wanted: dict[str, str] = {}

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        # Unlike a trace function, this is left alone by doctest, coverage and debuggers.
        sys.setprofile(self._on_event)
        try:
            yield
        finally:
            sys.setprofile(None)

    def _on_event(self, frame: FrameType, event: str, _arg: object) -> None:
        if event != "call":
            return
        code = frame.f_code
        file = self._wanted.get(code.co_filename)
        if file is None:
            file = self._project.own_file(code.co_filename)
            file = self._wanted[code.co_filename] = file if self._files is None or file in self._files else ""
        if file and code.co_flags & CO_OPTIMIZED and not code.co_name.startswith("<"):
            # Whatever goes wrong here must not show in the user's test.
            with contextlib.suppress(Exception):
                self._note(frame, code, file)

    def _note(self, frame: FrameType, code: CodeType, file: str) -> None:
        _, count, kept = self._functions.setdefault(id(code), (code, [0], set()))
        count[0] += 1
        wanted = len(kept) < _MAX_CALLS and count[0] % (1 + count[0] // _DENSE_CALLS) == 0
        constructs = code.co_name == "__init__" and len(self._encoder.origins) < _MAX_OBJECTS
        if not (wanted or constructs) or os.getpid() != self._process:
            return
        values = frame.f_locals
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & CO_VARARGS)]
        args = []
        for name in names[1:] if code.co_name == "__init__" else names:
            with contextlib.suppress(Exception):
                args.append([name, self._encoder.write(values[name])])
        if constructs:
            self._encoder.origins.setdefault(id(values[names[0]]), (values[names[0]], args))
        if wanted and repr(args) not in kept:
            kept.add(repr(args))
            inside = file.removeprefix(self._project.prefix)
            self._emit({"file": inside, "line": code.co_firstlineno, "name": code.co_name, "args": args})


def record_doctests(caller: Caller, name: str, send: Callable[[Json], None]) -> None:
    """Runs the examples in a module's docstrings. Whether they pass does not matter."""
    module = sys.modules[name]
    package = name.partition(".")[0]
    found: list[Json] = []
    recorder = Recorder(caller.project, None, found.append)
    texts = [module.__doc__] + [item.__doc__ for item in _documented(module, name, 0)]
    caller.clock.start(_DOCTEST_SECONDS)
    for number, text in enumerate(text for text in texts if isinstance(text, str) and ">>>" in text):
        names = {**vars(sys.modules[package]), package: sys.modules[package], **vars(module)}
        caller.clock.call = -1 - number
        with contextlib.suppress(BaseException):
            for example in doctest.DocTestParser().get_examples(text):
                with contextlib.suppress(Exception), recorder.listening():
                    exec(compile(example.source, "<doctest>", "single"), names)
        caller.clock.call = 0
        caller.clock.expired = False
        while found:
            send(found.pop(0))
    caller.clock.stop()
    send({"done": True})


def _documented(owner: Any, module: str, depth: int) -> Iterator[Any]:
    for item in list(vars(owner).values()):
        inner = item.__func__ if isinstance(item, (staticmethod, classmethod)) else item
        if isinstance(inner, property) or getattr(inner, "__module__", None) == module:
            yield inner
            if isinstance(inner, type) and depth < 2:
                yield from _documented(inner, module, depth + 1)
