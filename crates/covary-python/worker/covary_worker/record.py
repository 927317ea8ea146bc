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
#: Listening makes a test many times slower, so it ends after this many calls and returns without a new function.
_QUIET_EVENTS = 150_000
_NEVER = 1 << 62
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


class _Function:
    """What has been seen of one function. `file` is empty unless its calls are wanted."""

    __slots__ = ("calls", "code", "due", "file", "kept")

    def __init__(self, code: CodeType, file: str) -> None:
        self.code, self.file = code, file
        self.kept: set[str] = set()
        #: How often it was called, and the next call to keep.
        self.calls, self.due = 0, 1 if file else _NEVER


class Recorder:
    def __init__(self, project: Project, files: frozenset[str] | None, emit: Callable[[Json], None]) -> None:
        self._project, self._files, self._emit = project, files, emit
        self._encoder = RecipeEncoder(project)
        self._process = os.getpid()
        #: By the `id` of their code.
        self._functions: dict[int, _Function] = {}

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        known, left = self._functions.get, _QUIET_EVENTS

        def on_event(frame: FrameType, event: str, _arg: object) -> None:
            nonlocal left
            left -= 1
            if event == "call":
                function = known(id(frame.f_code))
                if function is None:
                    function, left = self._meet(frame.f_code), _QUIET_EVENTS
                function.calls += 1
                if function.calls >= function.due:
                    # Whatever goes wrong here must not show in the user's test.
                    with contextlib.suppress(Exception):
                        self._note(frame, function)
            elif left < 0:
                sys.setprofile(None)

        # Unlike a trace function, this is left alone by doctest, coverage and debuggers.
        sys.setprofile(on_event)
        try:
            yield
        finally:
            sys.setprofile(None)

    def _meet(self, code: CodeType) -> _Function:
        file = self._project.own_file(code.co_filename)
        is_named = code.co_flags & CO_OPTIMIZED and not code.co_name.startswith("<")
        is_wanted = is_named and (self._files is None or file in self._files)
        function = self._functions[id(code)] = _Function(code, file if is_wanted else "")
        return function

    def _note(self, frame: FrameType, function: _Function) -> None:
        code, kept, origins = function.code, function.kept, self._encoder.origins
        stride = 1 + function.calls // _DENSE_CALLS
        wanted = len(kept) < _MAX_CALLS
        constructs = code.co_name == "__init__" and len(origins) < _MAX_OBJECTS
        if constructs:
            wanted &= function.calls % stride == 0
        else:
            function.due = function.calls + stride if wanted else _NEVER
        if not (wanted or constructs) or os.getpid() != self._process:
            return
        values = frame.f_locals
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & CO_VARARGS)]
        args = []
        for name in names[1:] if code.co_name == "__init__" else names:
            with contextlib.suppress(Exception):
                args.append([name, self._encoder.write(values[name])])
        if constructs:
            origins.setdefault(id(values[names[0]]), (values[names[0]], args))
        if wanted and (text := repr(args)) not in kept:
            kept.add(text)
            inside = function.file.removeprefix(self._project.prefix)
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
