"""A checksum of what tests have left for later ones, to tell whether a mutant can reach a test that never runs it.

Two forks of one process run the same tests, one on the mutant and one on the original, and compare their checksums.
"""

from __future__ import annotations

import gc
import operator
import os
import sys
import zlib
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from .mirror import Mirror
from .project import Project

_MAX_OBJECTS = 300_000
_PLAIN = frozenset((type(None), bool, float, complex, str, bytes, bytearray, range))
_TOOLING = ("_pytest", "pluggy", "covary_worker", "builtins", "linecache")
#: Objects of these modules' native types hold nothing that a test could leave in them, beyond what they refer to.
_TRANSPARENT = frozenset(
    ("builtins", "_abc", "_contextvars", "_functools", "_struct", "_thread", "collections", "functools", "types")
) | {"typing", "weakref", "re", "_sre"}
_NATIVE_STREAMS = ("TextIOWrapper", "BufferedWriter", "BufferedReader", "FileIO")


class UnknownStateError(Exception):
    """Some of the state cannot be looked into."""


class State:
    """It is made before any test has run."""

    def __init__(self, project: Project, mirrors: list[Mirror]) -> None:
        self._project, self._mirrors = project, mirrors
        self._is_own: dict[str, bool] = {}
        modules = [module for name, module in list(sys.modules.items()) if not name.startswith(_TOOLING)]
        spaces = [vars(module) for module in modules if type(module) is ModuleType]
        #: The names of other people's modules, with their values at first, and the containers among those.
        self._foreign = [(names, list(names.values())) for names in spaces if not self._owns(names.get("__name__"))]
        self._containers = [
            value for _, values in self._foreign for value in values if type(value) in (dict, list, set)
        ]
        self._sum: int | None = 0

    def _owns(self, module: object) -> bool:
        if not isinstance(module, str):
            return False
        if module not in self._is_own:
            file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
            self._is_own[module] = isinstance(file, str) and bool(self._project.own_file(file))
        return self._is_own[module]

    def note(self, *values: object) -> None:
        """Adds how things stand now, and these values."""
        if self._sum is not None:
            try:
                self._sum = self._checksum([*values, *self._roots()], self._sum)
            except Exception:
                self._sum = None

    def finish(self, wrote: bool) -> int | None:
        self.note([mirror.changes() for mirror in self._mirrors] if wrote else None)
        return self._sum

    def _roots(self) -> list[object]:
        own = [vars(module) for name, module in list(sys.modules.items()) if self._owns(name)]
        rebound = [
            [value for place, value in enumerate(names.values()) if place >= len(first) or value is not first[place]]
            for names, first in self._foreign
            if len(names) != len(first) or not all(map(operator.is_, names.values(), first))
        ]
        variables = {name: value for name, value in vars(os.environ)["_data"].items() if b"PYTEST" not in name}
        return [own, rebound, repr(list(map(len, self._containers))), variables, os.getcwd(), _settings()]

    def _checksum(self, pending: list[Any], total: int) -> int:
        # The objects are kept so that their ids stay their own.
        seen: dict[int, object] = {id(vars(sys.modules["builtins"])): None}
        while pending:
            value = pending.pop()
            kind = type(value)
            if kind in _PLAIN or kind is int:
                text = hex(value) if kind is int else repr(value)
            elif id(value) in seen:
                continue
            else:
                seen[id(value)] = value
                text, parts = self._open(value, kind)
                pending += parts
                if len(seen) > _MAX_OBJECTS:
                    raise UnknownStateError
            total = zlib.crc32(text.encode(errors="replace") + b"\0", total)
        return total

    def _open(self, value: Any, kind: type) -> tuple[str, list[Any]]:
        """What an object is, and those that it holds."""
        if kind is dict:
            return f"dict {len(value)}", [*value.keys(), *value.values()]
        if kind is FunctionType:
            parts = [value.__defaults__, value.__kwdefaults__, value.__closure__, vars(value)]
            return value.__qualname__, parts if self._owns(value.__module__) else []
        if issubclass(kind, type):
            return value.__qualname__, [dict(vars(value))] if self._owns(value.__module__) else []
        home = str(kind.__module__)
        is_tool = home.startswith(_TOOLING[:3]) or kind.__name__ in _NATIVE_STREAMS
        if is_tool or issubclass(kind, (ModuleType, CodeType, FrameType, BuiltinFunctionType)):
            return kind.__name__, []
        parts = gc.get_referents(value)
        native = next(base for base in kind.__mro__ if base is object or _is_native(base))
        if issubclass(native, dict):
            parts += dict.keys(value)
        if native.__module__ in _TRANSPARENT and native not in (int, *_PLAIN):
            return f"{kind.__name__} {len(parts)}", parts
        return _native_content(value, native), parts


def _is_native(kind: type) -> bool:
    return isinstance(vars(kind).get("__new__"), BuiltinFunctionType)


def _native_content(value: Any, native: Any) -> str:
    for name in ("tobytes", "getvalue", "getstate"):
        if name in vars(native):
            return repr(vars(native)[name](value))
    text = str(native.__repr__(value))
    if " at 0x" in text:
        raise UnknownStateError
    return text


def _settings() -> list[object]:
    """What the standard library keeps for the whole process, where no module's names show it."""
    found: list[object] = [sys.getrecursionlimit()]
    if "decimal" in sys.modules:
        context = sys.modules["decimal"].getcontext()
        found += [context.prec, context.rounding, repr(context.traps)]
    if "locale" in sys.modules:
        found.append(sys.modules["locale"].setlocale(sys.modules["locale"].LC_ALL))
    if "logging" in sys.modules:
        root = sys.modules["logging"].root
        loggers = [root, *root.manager.loggerDict.values()]
        found += [root.manager.disable, *(repr(vars(own).get(key)) for own in loggers for key in ("level", "disabled"))]
    return found
