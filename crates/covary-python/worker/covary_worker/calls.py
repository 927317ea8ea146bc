"""Builds arguments, makes a call, and says what came of it."""

from __future__ import annotations

import copy
import functools
import operator
import sys
from collections.abc import AsyncIterator, Awaitable, Iterator
from typing import TYPE_CHECKING, Any, Callable

from . import grids
from .clock import Clock, Stopped, Tracer
from .contexts import Contexts, entries, remove
from .encode import Encoder, Json, TooLargeError, UnwritableError, members, opaque, state_of
from .guard import Guard
from .naming import class_path
from .project import Project, UnavailableError, describe, load, message_of
from .sites import classes_of, site_of

if TYPE_CHECKING:
    from .probes import Probing

#: An iterator is listed up to this many members.
MAX_YIELDS = 5000
#: In exploring, a process checks so many of its first replays, then one in so many, and all once any has differed.
#: A failure is repeated in a fresh process, so its own objects are always checked.
_CHECKED_REPLAYS = 100
_CHECK_PERIOD = 11
_PLAIN = frozenset((str, int, float, bool, type(None), list, dict))
_NESTED = frozenset((list, dict))
_BUILT_INS: dict[str, Callable[..., Any]] = {
    "len": len,
    "hash": hash,
    "str": str,
    "repr": repr,
    "bool": bool,
    "int": int,
    "float": float,
    "iter": lambda value: (item for item in value),
}


class Endless:
    """Stands for an iterator that did not end."""


class Caller:
    def __init__(self, project: Project, guard: Guard, contexts: Contexts) -> None:
        self.contexts = contexts
        #: What the scratch folder held before this call was given a path in it.
        self._untouched: set[str] | None = None
        self.project = project
        self.guard = guard
        self.clock = Clock()
        self.encoder = Encoder(project, 0)
        self.probing: Probing | None = None
        self._count = 0
        self.exploring = False
        #: Whether the last call gave an iterator.
        self.was_lazy = False
        self._replays, self._has_differed = 0, False
        self._functions: dict[tuple[str, str], Callable[..., Any]] = {}

    def answer(self, call: Json, tracer: Tracer | None) -> Json:
        clock, guard = self.clock, self.guard
        self._count += 1
        guard.attempt, clock.expired = "", False
        try:
            clock.call = self._count
            answer = self._within(call, tracer) if self.contexts.are_needed() else self._attempt(call, tracer)
            clock.call = 0
        except Stopped:
            clock.call = 0
            answer = {"fault": "hung"}
        if self._untouched is not None:
            for path in entries(guard.scratch) - self._untouched:
                remove(path)
            self._untouched = None
        if guard.attempt:
            return {"fault": "effect", "message": guard.attempt}
        if tracer and tracer.steps > tracer.budget:
            return {"fault": "budget"}
        return {"fault": "hung"} if clock.expired else answer

    def _within(self, call: Json, tracer: Tracer | None) -> Json:
        try:
            with self.contexts.around(call):
                return self._attempt(call, tracer)
        except UnavailableError as error:
            return {"fault": "unavailable", "message": str(error)}

    def _attempt(self, call: Json, tracer: Tracer | None) -> Json:
        building = True
        try:
            if tracer:
                sys.settrace(tracer.on_call)
            if self.probing:
                self.probing.begin()
            try:
                function, args, keywords = self._prepare(call)
                building = self.was_lazy = False
                if tracer:
                    # Building the arguments is part of what the call costs, but not of what it reaches.
                    tracer.lines.clear()
                result = self._finish(call, function, args, keywords)
            finally:
                if tracer:
                    sys.settrace(None)
                if self.probing and not building:
                    self.probing.end()
        except Stopped:
            raise
        except UnavailableError as error:
            return {"fault": "unavailable", "message": str(error)}
        except MemoryError:
            return {"fault": "died", "message": "ran out of memory"}
        except BaseException as error:
            if building:
                return {"fault": "unbuildable", "message": f"raised {describe(error)}"}
            site = site_of(error, self.project)
            return {"fault": "raised", "classes": classes_of(error), "message": message_of(error), "site": site}
        return self._write(result)

    def _write(self, result: Any) -> Json:
        if result is Endless:
            return opaque("iterator", "an iterator too long to list")
        try:
            return self.encoder.write(result)
        except TooLargeError as error:
            return {**opaque(class_path(type(result)), str(error)), "large": 1}
        except UnwritableError as error:
            return opaque(class_path(type(result)), str(error))
        except Exception as error:
            return opaque(class_path(type(result)), f"a value whose inspection raised {type(error).__name__}")

    def _prepare(self, call: Json) -> tuple[Callable[..., Any], list[Any], dict[str, Any]]:
        keywords = {key: self._build(value) for key, value in call[3]} if len(call) > 3 else {}
        function = self._functions.get((call[0], call[1]))
        if function is None:
            function = self._functions[call[0], call[1]] = self._function(call[0], call[1])
        return function, self._build_all(call[2]), keywords

    def _function(self, kind: str, name: str) -> Any:
        if kind == "f" and name == "pathlib.Path":
            return self._path
        if kind == "f":
            return self.project.find(name)
        if kind == "m":
            return lambda receiver, /, *rest, **named: _member(receiver, name)(*rest, **named)
        if kind == "a":
            return lambda receiver: _member(receiver, name)
        if kind == "o":
            return _BUILT_INS.get(name) or getattr(operator, f"__{name}__")
        if kind == "p":
            return lambda whole, part: _put(whole, name, part)
        if kind == "c":
            constant = self.project.find(name)
            return lambda: copy.copy(constant)
        if kind == "l":
            # Covary has seen to it that the text names nothing but its parameters and a few built-ins.
            function = eval(name, {})
            return lambda: function
        if kind == "r":
            return functools.partial(_restored, self.project.find(name))
        return (lambda value: value) if kind == "e" else functools.partial(grids.build, name)

    def _path(self, *parts: Any) -> Any:
        if self._untouched is None:
            self._untouched = entries(self.guard.scratch)
        return load("pathlib").Path(*parts)

    def _finish(self, call: Json, function: Callable[..., Any], args: list[Any], keywords: dict[str, Any]) -> Any:
        result = function(*args, **keywords)
        if type(result) not in _PLAIN:
            result = self._settle(result)
        wanted = call[4] if len(call) > 3 else None
        if wanted is None:
            return result
        return keywords[wanted] if isinstance(wanted, str) else args[wanted]

    def _settle(self, result: Any) -> Any:
        """Awaits and lists whatever was put off."""
        if type(result) is tuple:
            settled = tuple(item if type(item) in _PLAIN else self._settle(item) for item in result)
            self.was_lazy = False
            return settled
        if self.project.owns(type(result)) or type(result).__module__ in ("datetime", "decimal", "fractions"):
            return result
        if isinstance(result, (Awaitable, AsyncIterator)):
            return self._settle(load("asyncio").run(_wait(result)))
        if isinstance(result, Iterator) and not hasattr(result, "read"):
            self.was_lazy = True
            return _drain(result)
        return result

    def _build_all(self, items: list[Json]) -> list[Any]:
        for item in items:
            if type(item) in _NESTED:
                return [self._build(item) if type(item) in _NESTED else item for item in items]
        return items

    def _build(self, value: Json) -> Any:
        if type(value) is list:
            return self._build_all(value)
        if type(value) is not dict:
            return value
        if "o" in value:
            return self._replay(value)
        ((tag, body),) = value.items()
        if tag == "t":
            return tuple(self._build_all(body))
        if tag == "s":
            return {_as_key(item) for item in self._build_all(body)}
        if tag == "d":
            return {_as_key(self._build(key)): self._build(item) for key, item in body}
        if tag == "b":
            return body.encode("latin-1")
        return int(body, 16) if tag == "i" else float(body)

    def _replay(self, value: Json) -> Any:
        call = value["o"]
        function, args, keywords = self._prepare(call)
        # An iterator that a test has passed stays one.
        is_iterator = call[1] == "builtins.iter"
        built = function(*args) if is_iterator else self._finish(call, function, args, keywords)
        for kind, key in value.get("path", ()):
            if kind == "field":
                built = dict(state_of(built))[key]
            else:
                built = members(built)[key] if kind == "index" else built[self._build(key)]
        if "digest" in value and self._is_due_for_check():
            again = self._write(built)
            if not isinstance(again, dict) or again.get("digest") != value["digest"]:
                self._has_differed = True
                raise UnavailableError(f"building the same {type(built).__name__} again gave a different one")
        return built

    def _is_due_for_check(self) -> bool:
        self._replays += 1
        is_sampled = self._replays <= _CHECKED_REPLAYS or self._replays % _CHECK_PERIOD == 0
        return is_sampled or self._has_differed or not self.exploring


def _as_key(value: Any) -> Any:
    return frozenset(value) if type(value) is set else value


def _member(receiver: Any, name: str) -> Any:
    if name.startswith("__") and not name.endswith("__"):
        mangled = (f"_{cls.__name__.lstrip('_')}{name}" for cls in type(receiver).__mro__)
        name = next((form for form in mangled if hasattr(type(receiver), form)), name)
    return getattr(receiver, name)


def _restored(cls: Any, fields: dict[str, Any], *args: Any) -> Any:
    made = cls.__new__(cls, *args)
    for name, field in fields.items():
        object.__setattr__(made, name, field)
    return made


def _put(whole: Any, name: str, part: Any) -> Any:
    if type(whole).__name__ == "DataFrame" and hasattr(whole, "assign"):
        return whole.assign(**{name: part})
    if isinstance(whole, tuple) or type(whole).__module__ == "datetime":
        return _member(whole, "_replace" if isinstance(whole, tuple) else "replace")(**{name: part})
    changed = copy.copy(whole)
    stored = dict(state_of(changed))
    settable = getattr(getattr(type(changed), name, None), "fset", None) is not None
    if name not in stored and "_" + name in stored:
        name = "_" + name
    elif name not in stored and not settable:
        raise AttributeError(f"{type(whole).__name__} has no field {name}")
    object.__setattr__(changed, name, part)
    return changed


def _drain(iterator: Iterator[Any]) -> Any:
    """What an iterator yields, paired with what it returns if that is anything."""
    items: list[Any] = []
    try:
        while len(items) <= MAX_YIELDS:
            items.append(next(iterator))
    except StopIteration as stop:
        return items if stop.value is None else (items, stop.value)
    return Endless


async def _wait(pending: Awaitable[Any] | AsyncIterator[Any]) -> Any:
    if isinstance(pending, Awaitable):
        return await pending
    items = []
    async for item in pending:
        items.append(item)
        if len(items) > MAX_YIELDS:
            return Endless
    return items
