"""Writes values for the protocol: data as it is, and objects as snapshots."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from enum import Enum
from types import BuiltinFunctionType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from . import grids
from .as_code import recipe_of
from .fields import is_django_model
from .naming import class_path, import_path, library_of
from .project import Project

Json = Any

MAX_DEPTH = 24
_SMALL = 1 << 62
_NODE_SIZE = 8
_SEQUENCES = (list, deque, range, KeysView, ValuesView, ItemsView)
_DATA_LIBRARIES = frozenset(("numpy", "pandas", "networkx", "scipy"))
_IDENTITY: Any = object.__eq__
_CODE = (FunctionType, BuiltinFunctionType, MethodType, ModuleType, type)


class UnwritableError(Exception):
    """The value cannot be written. The message says what it is."""


class TooLargeError(UnwritableError):
    pass


def opaque(cls: str, what: str) -> Json:
    return {"class": cls, "opaque": what}


class Encoder:
    #: Whether every object must carry the calls that make it, and the most rows of a grid that are written.
    wants_recipes = False
    most_rows: int | None = None

    def __init__(self, project: Project, size: int) -> None:
        self.project = project
        self.size = size
        self._left = size
        self._open: list[int] = []
        #: Classes of the project's that are nothing but their attributes, with their paths.
        self._plain: dict[type, str] = {}

    def write(self, value: Any) -> Json:
        self._left = self.size
        self._open.clear()
        return self.value(value)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise TooLargeError("a value too large to send")

    def value(self, value: Any) -> Json:
        cls = type(value)
        if cls is str:
            self.spend(len(value))
            if not value.isascii() and any("\ud800" <= letter <= "\udfff" for letter in value):
                raise UnwritableError("text that is not valid Unicode")
            return value
        if cls is float:
            return value if value - value == 0 else {"f": repr(value)}
        if cls is int:
            if -_SMALL < value < _SMALL:
                return value
            self.spend(value.bit_length() // 3)
            return {"i": format(value, "x")}
        if value is None or cls is bool:
            return value
        if id(value) in self._open:
            return self.cycle(len(self._open) - self._open.index(id(value)))
        if len(self._open) >= MAX_DEPTH:
            raise UnwritableError("a value nested too deeply to send")
        self._open.append(id(value))
        written = self._compound(value, cls)
        self._open.pop()
        return written

    def cycle(self, distance: int) -> Json:
        return f"<cycle {distance}>"

    def each(self, items: Any) -> list[Json]:
        self.spend(_NODE_SIZE * len(items))
        return [self.value(item) for item in items]

    def standalone(self, values: list[Any]) -> list[Json]:
        """For values that cannot be found again by their place in a result."""
        written = self.each(values)
        for value, own in zip(values, written):
            if type(own) is dict and "class" in own and "recipe" not in own:
                own["recipe"] = self._recipe(value)
        return written

    def _recipe(self, value: Any) -> Json:
        cls = type(value)
        if cls.__name__ == "timezone" and value is cls.utc:
            return ["c", "datetime.timezone.utc"]
        if library_of(cls) == "zoneinfo":
            return ["f", "zoneinfo.ZoneInfo", [value.key]]
        try:
            return recipe_of(value, self.value, self.project.owns(cls))
        except Exception:
            raise UnwritableError(f"a table that holds a {cls.__name__}") from None

    def used(self) -> int:
        return self.size - self._left

    def pairs(self, items: Any) -> list[Json]:
        self.spend(2 * _NODE_SIZE * len(items))
        write = self.value
        return [[write(key), write(item)] for key, item in items]

    def _compound(self, value: Any, cls: type) -> Json:
        if cls is list:
            return self.each(value)
        if cls is tuple:
            return {"t": self.each(value)}
        if cls is dict:
            return {"d": self.pairs(value.items())}
        if cls in self._plain:
            return self.instance(value, cls)
        if class_path(cls) in _LIBRARY:
            return self._library(value, class_path(cls))
        if isinstance(value, Enum) and "<" not in cls.__qualname__ and value._name_ in type(value).__members__:
            written = {"class": class_path(cls), "recipe": ["c", f"{class_path(cls)}.{value._name_}"]}
            return {
                **written,
                "fields": [["name", value._name_]],
                **({"eq": 1} if isinstance(value, (int, str)) else {}),
            }
        if library_of(cls) in _DATA_LIBRARIES and not self.project.owns(cls):
            grid = grids.write(self, value, library_of(cls))
            if grid is not None:
                return grid
        data = None if self.project.owns(cls) or hasattr(cls, "_fields") else self.as_data(value)
        return self.instance(value, cls) if data is None else data

    def as_data(self, value: Any) -> Json:
        """The plain data that a subclass or a relative of a built-in type stands for, if any."""
        if isinstance(value, (bytes, bytearray)):
            self.spend(len(value))
            return {"b": value.decode("latin-1")}
        if isinstance(value, (set, frozenset)):
            return {"s": self.each(members(value))}
        if isinstance(value, dict) or type(value).__name__ == "mappingproxy":
            return {"d": self.pairs(value.items())}
        if isinstance(value, tuple):
            return {"t": self.each(value)}
        if isinstance(value, _SEQUENCES):
            return self.each(value[: self.size] if isinstance(value, range) else value)
        if isinstance(value, str):
            return self.value(str.__str__(value) + "")
        if isinstance(value, (int, float)):
            return self.value(int.__add__(value, 0) if isinstance(value, int) else float.__mul__(value, 1.0))
        return None

    def _library(self, value: Any, path: str) -> Json:
        args, keywords = _LIBRARY[path](value)
        written_args, written_keywords = self.each(args), self.pairs(keywords)
        written = {"class": path, "recipe": ["f", path, written_args, written_keywords], "eq": 1}
        if getattr(value, "tzinfo", None) is not None:
            written["class"] = "AwareDatetime" if path == "datetime.datetime" else path
            try:
                written_keywords += [["tzinfo", self._zone(value.tzinfo)], *([["fold", 1]] if value.fold else [])]
            except UnwritableError:
                return {**self.instance(value, type(value)), "class": written["class"]}
        written["fields"] = [["parts", [written_args, written_keywords]]]
        if path in ("decimal.Decimal", "fractions.Fraction"):
            with contextlib.suppress(OverflowError, ValueError):
                written["number"] = self.value(float(value))
        return written

    def _zone(self, zone: Any) -> Json:
        if self.wants_recipes and library_of(type(zone)) not in ("datetime", "zoneinfo"):
            return self.value(zone)
        recipe = self._recipe(zone)
        return {
            "class": "constant" if recipe[0] == "c" else recipe[1],
            "recipe": recipe,
            "fields": [["<zone>", str(zone)]],
        }

    def instance(self, value: Any, cls: type) -> Json:
        path = self._plain.get(cls)
        written: dict[str, Json] = {"class": path or class_path(cls)}
        if path is None and (isinstance(value, _CODE) or cls.__module__ in ("_io", "_thread", "logging", "threading")):
            return opaque(written["class"], f"a {cls.__name__}")
        if path is None and not self.project.owns(cls):
            written["class"] = import_path(cls, shortest=True) or written["class"]
        is_path = library_of(cls) == "pathlib" and hasattr(cls, "parts")
        if is_path:
            written["class"] = "pathlib.Path" if hasattr(cls, "exists") else written["class"]
        fields = self.pairs([("text", str(value))] if is_path else state_of(value))
        data = None if path else self.as_data(value)
        if isinstance(value, (list, tuple)):
            written["items"] = data
        elif data is not None:
            fields.append(["value", data])
        elif self.project.owns(cls):
            if not isinstance(value, Enum):
                self._plain[cls] = written["class"]
        elif not fields:
            # All that a native object shows of itself is its text.
            if " at 0x" in repr(value):
                return opaque(written["class"], f"a {cls.__name__}")
            fields = [["text", self.value(repr(value))]]
        # Such a model equals another only if both are the same row of its table.
        if cls.__eq__ is not _IDENTITY and not is_django_model(cls):
            written["eq"] = 1
        written["fields"] = fields
        # An object inside another value is replayed through that.
        if len(self._open) == 1:
            written["digest"] = hash(repr(written)) >> 2
        return written


def members(value: Any) -> list[Any]:
    """The members of a collection, in an order that does not depend on addresses."""
    if not isinstance(value, (set, frozenset)):
        return list(value)
    try:
        return sorted(value)
    except TypeError:
        return sorted(value, key=lambda item: repr(state_of(item)) if hasattr(item, "__dict__") else repr(item))


def state_of(value: Any) -> list[tuple[str, Any]]:
    """An object's attributes, without cached ones, read without running its code."""
    cls = type(value)
    if cls not in _SHAPES:
        attributes = [item for base in cls.__mro__[:-1] for item in vars(base).items()]
        slots = [
            (name, slot)
            for name, slot in attributes
            if isinstance(slot, MemberDescriptorType) and not name.startswith("__")
        ]
        cached = {"_state"} if is_django_model(cls) else set()
        cached |= {name for name, item in attributes if "cached" in type(item).__name__.lower()}
        _SHAPES[cls] = (slots, cached, cls.__dictoffset__ != 0)
    slots, cached, has_dict = _SHAPES[cls]
    state: list[tuple[str, Any]] = list(zip(getattr(cls, "_fields", ()), value)) if isinstance(value, tuple) else []
    for name, slot in slots:
        try:
            state.append((name, slot.__get__(value, cls)))
        except AttributeError:
            continue
    if not has_dict:
        return state
    own: Mapping[Any, Any] = object.__getattribute__(value, "__dict__")
    return state + [(name, item) for name, item in own.items() if isinstance(name, str) and name not in cached]


def _clock_parts(value: Any) -> list[int]:
    return [value.hour, value.minute, value.second] + ([value.microsecond] if value.microsecond else [])


def _duration_parts(value: Any) -> list[tuple[str, int]]:
    return [(unit, getattr(value, unit)) for unit in ("days", "seconds", "microseconds") if getattr(value, unit)]


# The classes that are written as a call of their constructor, with its positional and keyword arguments.
_LIBRARY: dict[str, Any] = {
    "decimal.Decimal": lambda value: ([str(value)], []),
    "fractions.Fraction": lambda value: ([value.numerator, value.denominator], []),
    "builtins.complex": lambda value: ([value.real, value.imag], []),
    "datetime.date": lambda value: ([value.year, value.month, value.day], []),
    "datetime.time": lambda value: (_clock_parts(value), []),
    "datetime.datetime": lambda value: ([value.year, value.month, value.day, *_clock_parts(value)], []),
    "datetime.timedelta": lambda value: ([], _duration_parts(value)),
    "uuid.UUID": lambda value: ([str(value)], []),
}
_SHAPES: dict[type, tuple[list[tuple[str, Any]], set[str], bool]] = {}
