"""Notes the arguments that the project's functions get while its own tests and doctests run."""

from __future__ import annotations

import contextlib
import doctest
import os
import sys
from collections.abc import Iterator
from inspect import CO_OPTIMIZED, CO_VARARGS, CO_VARKEYWORDS, unwrap
from types import CodeType, FrameType
from typing import Any, Callable

from .calls import Caller
from .encode import Json
from .project import Project
from .recipes import Origin, RecipeEncoder

#: Distinct calls kept for one function. After the first few, they are sampled ever more thinly.
_MAX_CALLS = 200
_DENSE_CALLS = 80
_MAX_OBJECTS = 20_000
#: For so many calls of one function, objects are asked for their text and their state.
_THOROUGH_CALLS = 24
#: So many calls of a method that changes its object are followed.
_MAX_CHANGES = 2000
#: Listening makes a test many times slower, so it ends after this many calls and returns without a new function.
_QUIET_EVENTS = 150_000
_NEVER = 1 << 62
_OWN_CALL_DEPTH = 3
_LITERALS = frozenset((str, int, float, bool, bytes, type(None), tuple))
_DOCTEST_SECONDS = 2.0


class _Function:
    """What has been seen of one function. `file` is empty unless its calls are wanted."""

    __slots__ = ("calls", "code", "defaults", "due", "file", "kept")

    def __init__(self, code: CodeType, file: str) -> None:
        self.code, self.file = code, file
        self.kept: set[str] = set()
        self.defaults: dict[str, Any] | None = None
        #: How often it was called, and the next call to keep.
        self.calls, self.due = 0, 1 if file else _NEVER


class Recorder:
    def __init__(
        self, project: Project, files: frozenset[str] | None, mutators: list[str], emit: Callable[[Json], None]
    ) -> None:
        """`mutators` are the names of the methods that may change their objects."""
        self._project, self._files, self._emit = project, files, emit
        self._mutators = frozenset(mutators)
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
        changes = code.co_name in self._mutators and function.calls < _MAX_CHANGES and code.co_argcount > 0
        if constructs or changes:
            wanted &= function.calls % stride == 0
        else:
            function.due = function.calls + stride if wanted else _NEVER
        first = frame.f_locals[code.co_varnames[0]] if constructs or changes else None
        origin = origins.get(id(first)) if changes and not _is_called_by(frame, first) else None
        constructs &= id(first) not in origins and self._is_outermost(first)
        if not (wanted or constructs or (origin and origin.is_whole)) or os.getpid() != self._process:
            return
        encoder = self._encoder
        encoder.is_thorough, encoder.was_inexact = function.calls <= _THOROUGH_CALLS, False
        args, size, is_whole = self._arguments(frame, function, int(code.co_name == "__init__" or not wanted))
        forms = [args]
        if wanted and encoder.was_inexact and encoder.is_thorough:
            encoder.is_exact = True
            forms.append(self._arguments(frame, function, int(code.co_name == "__init__"))[0])
            encoder.is_exact = False
        others = [own for own in args if own[0] != code.co_varnames[0]] if constructs or origin else []
        if constructs:
            origins[id(first)] = Origin(first, others, size, is_whole)
        elif origin:
            origin.add_step(code.co_name, others, len(repr(others)) // 2, is_whole)
        for form in forms if wanted else ():
            if (text := repr(form)) not in kept:
                kept.add(text)
                inside = function.file.removeprefix(self._project.prefix)
                self._emit({"file": inside, "line": code.co_firstlineno, "name": code.co_name, "args": form})

    def _is_outermost(self, made: Any) -> bool:
        """False where a class of the tests' own has a constructor, whose arguments are not seen."""
        code = getattr(unwrap(type(made).__init__), "__code__", None)
        file = self._project.own_file(code.co_filename) if code else ""
        return not file or self._files is None or file in self._files

    def _arguments(self, frame: FrameType, function: _Function, skipped: int) -> tuple[list[Json], int, bool]:
        """Each name with its value. Then their size, and whether all are there."""
        code, values = frame.f_code, frame.f_locals
        if function.defaults is None:
            function.defaults = _defaults(code, frame.f_globals)
        count = code.co_argcount + code.co_kwonlyargcount + bool(code.co_flags & CO_VARARGS)
        names = [(name, name) for name in code.co_varnames[skipped:count]]
        names += [("**", code.co_varnames[count])] if code.co_flags & CO_VARKEYWORDS else []
        args, size, is_whole = [], 0, True
        for label, name in names:
            value = values[name]
            # A default that is no literal is often a sentinel, and a copy of that would not do.
            if type(value) not in _LITERALS and function.defaults.get(name) is value:
                continue
            try:
                args.append([label, self._encoder.write(value)])
                size += self._encoder.used()
            except Exception:
                is_whole &= type(value) is object
        return args, size, is_whole


def _defaults(code: CodeType, module: dict[str, Any]) -> dict[str, Any]:
    """By name, those of the function with this code, if its module or one of that's classes has it."""
    spaces = [module, *(vars(own) for own in list(module.values()) if isinstance(own, type))]
    for found in (space[code.co_name] for space in spaces if code.co_name in space):
        function = unwrap(getattr(found, "__func__", found))
        if getattr(function, "__code__", None) is code:
            positional = zip(reversed(code.co_varnames[: code.co_argcount]), reversed(function.__defaults__ or ()))
            return {**dict(positional), **(function.__kwdefaults__ or {})}
    return {}


def _is_called_by(frame: FrameType, receiver: Any) -> bool:
    """Whether one of the object's own methods has made this call."""
    caller = frame.f_back
    for _ in range(_OWN_CALL_DEPTH):
        if caller is None:
            break
        if caller.f_code.co_argcount and caller.f_locals.get(caller.f_code.co_varnames[0]) is receiver:
            return caller.f_code.co_varnames[0] == "self" and _is_heard(caller.f_code)
        caller = caller.f_back
    return False


def _is_heard(method: CodeType) -> bool:
    """A method that a collection inherits from the standard library is known only by the calls that it makes."""
    return "_collections_abc" not in method.co_filename


def record_doctests(caller: Caller, name: str, mutators: list[str], send: Callable[[Json], None]) -> None:
    """Runs the examples in a module's docstrings. Whether they pass does not matter."""
    module = sys.modules[name]
    package = name.partition(".")[0]
    found: list[Json] = []
    recorder = Recorder(caller.project, None, mutators, found.append)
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
