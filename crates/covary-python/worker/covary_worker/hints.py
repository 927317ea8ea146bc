"""Writes a hint, as the interpreter has it, as a type of Covary's."""

from __future__ import annotations

import builtins
import collections
import collections.abc as abc
import enum
import functools
import sys
import typing
from typing import Any

from . import stock
from .limits import Limits, limits_of, narrowed
from .naming import class_path, import_path
from .project import Project

#: A recursive hint is unrolled so many times.
_TURNS = 2
_MAX_DEPTH = 12
_MAX_CHOICES = 8
_PLAIN: dict[Any, str] = {int: "int", float: "float", bool: "bool", str: "str", bytes: "bytes", bytearray: "bytes"}
_BY_NAME = {
    **dict.fromkeys(("SupportsInt", "SupportsIndex", "Integral", "integer", "int64", "int32"), "int"),
    **dict.fromkeys(("floating", "float64", "float32"), "float"),
    **dict.fromkeys(("Number", "Real", "SupportsFloat"), "int | float"),
    **dict.fromkeys(("Any", "object", "Hashable", "Sized"), "Any"),
    **dict.fromkeys(("PastDate", "FutureDate"), "datetime.date"),
    **dict.fromkeys(("NaiveDatetime", "PastDatetime", "FutureDatetime"), "datetime.datetime"),
    **dict.fromkeys(("LiteralString", "AnyStr"), "str"),
    "AwareDatetime": "AwareDatetime",
    "JsonValue": "json",
    "ArrayLike": "array[float]",
    "Series": "Series[float]",
    "DataFrame": "DataFrame[Any]",
    "PosixPath": "pathlib.Path",
}
_LISTS = (
    list,
    abc.Sequence,
    abc.MutableSequence,
    abc.Iterable,
    abc.Collection,
    abc.Container,
    abc.Reversible,
    abc.Iterator,
)
_SETS = (set, frozenset, abc.Set, abc.MutableSet)
_DICTS = (dict, abc.Mapping, abc.MutableMapping, collections.OrderedDict)
_COLLECTIONS = {
    collections.deque: "collections.deque([1, 2, 3])",
    collections.Counter: "collections.Counter({'a': 2, 'b': 1})",
    collections.defaultdict: "collections.defaultdict(builtins.int, {'a': 2})",
}
_SAMPLES = {"int": 1, "float": 1.0, "str": "", "list[int]": [0], "dict[str, int]": {"": 0}}
_DTYPES = ("int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64", "float16", "float32", "bool")


class Names(dict[str, Any]):
    """What the names in a module's hints mean, those that it imports only for type checkers included."""

    def __init__(self, project: Project, module: str, imports: dict[str, str]) -> None:
        super().__init__(vars(sys.modules[module]))
        self._project, self._imports = project, imports

    def __missing__(self, name: str) -> Any:
        if name in self._imports:
            return self._project.find(self._imports[name])
        # An alias from another module may name itself, or its neighbours.
        own = (vars(module) for module in list(sys.modules.values()) if self._project.has(module))
        for space in (vars(builtins), *own):
            if name in space:
                return space[name]
        raise KeyError(name)


class Writer:
    """With `is_usual`, it writes the values to draw from, and otherwise all that the hint allows."""

    def __init__(self, project: Project, names: Names, known: list[str], is_usual: bool) -> None:
        """`known` has the paths of the classes that Covary can make by itself."""
        self._project, self._names, self._known, self._is_usual = project, names, known, is_usual
        self._open: list[Any] = []

    def text(self, hint: Any, limits: Limits | None = None) -> str:
        """An empty text stands for no value at all."""
        if sum(own is hint for own in self._open) >= _TURNS or len(self._open) > _MAX_DEPTH:
            return "" if self._is_usual else "Any"
        self._open.append(hint)
        try:
            return self._text(hint, limits or {})
        finally:
            self._open.pop()

    def _text(self, hint: Any, limits: Limits) -> str:
        origin, args = typing.get_origin(hint), typing.get_args(hint)
        name = getattr(origin or hint, "__name__", None) or getattr(origin or hint, "_name", "")
        if hint is None or hint is type(None):
            return "None"
        if isinstance(hint, (str, typing.ForwardRef)):
            return self.text(eval(hint if isinstance(hint, str) else hint.__forward_arg__, {}, self._names), limits)
        if name in _BY_NAME and not (isinstance(hint, type) and self._project.owns(hint)):
            return narrowed(_BY_NAME[name], limits, self._is_usual)
        if hasattr(hint, "__metadata__"):
            return self.text(hint.__origin__, {**limits_of(hint.__metadata__), **limits})
        if name in ("Union", "UnionType"):
            return "json" if _is_json(args) else " | ".join(filter(None, (self.text(own, limits) for own in args)))
        if name in ("Final", "Required", "NotRequired", "ReadOnly", "Mapped") and args:
            return self.text(args[0], limits)
        if name == "Literal" or "choices" in limits:
            return self._literal(limits.get("choices", args))
        if isinstance(hint, typing.TypeVar):
            return " | ".join(self.text(own) for own in hint.__constraints__ or [hint.__bound__ or Any])
        if type(origin or hint).__name__ == "TypeAliasType":
            value = (origin or hint).__value__
            return self.text(value[args] if args else value, limits)
        for wrapped in ("__supertype__", "type") if not isinstance(origin or hint, type) else ():
            if hasattr(hint, wrapped):
                return self.text(getattr(hint, wrapped), limits)
        if not isinstance(origin or hint, type):
            return "Any"
        return narrowed(self._class(origin or hint, args), limits_of([hint]) | limits, self._is_usual)

    def _literal(self, values: Any) -> str:
        def written(value: Any) -> str:
            return f"{class_path(type(value))}.{value.name}" if isinstance(value, enum.Enum) else repr(value)

        return f"Literal[{', '.join(map(written, values))},]"

    def _class(self, cls: Any, args: tuple[Any, ...]) -> str:
        if cls in _PLAIN:
            return _PLAIN[cls]
        if cls is tuple and args and args[-1] is not ...:
            return self._generic("tuple", args)
        if cls is tuple:
            item = self.text(args[0] if args else Any)
            return item and f"tuple[{item}, ...]"
        for name, kinds, count in (("list", _LISTS, 1), ("set", _SETS, 1), ("dict", _DICTS, 2)):
            if cls in kinds:
                return self._generic(name, args or (Any,) * count)
        if hasattr(cls, "__required_keys__"):
            return self._record(cls)
        if class_path(cls) == "numpy.ndarray":
            return _array(args)
        path = class_path(cls) if self._project.owns(cls) else import_path(cls, shortest=True) or "Any"
        if getattr(cls, "_is_protocol", False):
            return self._conforming(cls) if self._is_usual else "Any"
        if self._project.owns(cls) or path in self._known or not self._is_usual:
            return path
        return self._stock(cls, args) or path

    def _generic(self, name: str, args: tuple[Any, ...]) -> str:
        parts = [self.text(own) for own in args]
        return f"{name}[{', '.join(parts)}]" if all(parts) else ""

    def _record(self, cls: Any) -> str:
        fields = []
        for key, hint in cls.__annotations__.items():
            # With postponed annotations, the class itself does not know which keys are marked.
            is_optional = key in cls.__optional_keys__ or "NotRequired[" in str(hint)
            text = self.text(hint)
            if not text and not is_optional:
                return ""
            fields += [f"{key!r}: {f'NotRequired[{text}]' if is_optional else text}"] if text else []
        return f"{{{', '.join(fields)}}}"

    def _stock(self, cls: Any, args: tuple[Any, ...]) -> str | None:
        if cls is abc.Callable:
            params, result = args or (..., Any)
            bare = [self.text(own).partition("(")[0] for own in params] if isinstance(params, list) else None
            return stock.functions(bare, self.text(result).partition("(")[0])
        if cls is type:
            base = args[0] if args and isinstance(args[0], type) and args[0] is not Any else None
            classes = [base, *base.__subclasses__()] if base and base is not object else [int, str, list]
            paths = [import_path(own, shortest=not self._project.owns(own)) for own in classes[:_MAX_CHOICES]]
            return f"Literal[{', '.join(filter(None, paths))}]" if any(paths) else None
        if issubclass(cls, enum.Enum):
            return self._literal(list(cls)[: 5 * _MAX_CHOICES])
        if cls in _COLLECTIONS:
            return f"Like[{_COLLECTIONS[cls]}]"
        plain = next((text for base, text in _PLAIN.items() if issubclass(cls, base)), None)
        return stock.specimens(cls) if plain is None or cls.__name__ == "EmailStr" else plain

    def _conforming(self, protocol: Any) -> str:
        """The project's classes, and the plain types, that have all its members."""
        bases = [own for own in protocol.__mro__ if getattr(own, "_is_protocol", False) and own is not typing.Protocol]
        methods = {
            name for own in bases for name, item in vars(own).items() if callable(item) or type(item) is property
        }
        methods -= {"__init__", "__subclasshook__", "__class_getitem__", "__annotate_func__", "__annotate__"}
        data = {name for own in bases for name in getattr(own, "__annotations__", {})}
        found = [text for text, sample in _SAMPLES.items() if all(hasattr(sample, own) for own in methods | data)]
        found += [
            class_path(cls)
            for cls in _own_classes(self._project)
            if not getattr(cls, "_is_protocol", False) and methods <= set(dir(cls)) and data <= _attributes(cls)
        ]
        # Values of unlike plain types seldom go together in one call.
        return " | ".join(found[:1] if found[:1] == ["int"] else found[:_MAX_CHOICES]) or "Any"


@functools.cache
def _own_classes(project: Project) -> list[type]:
    modules = [module for module in list(sys.modules.values()) if project.has(module)]
    found = {own for module in modules for own in vars(module).values() if isinstance(own, type) and project.owns(own)}
    return sorted(found, key=class_path)


def _attributes(cls: Any) -> set[str]:
    stored = getattr(getattr(cls.__init__, "__code__", None), "co_names", ())
    return {*dir(cls), *stored, *(name for own in cls.__mro__ for name in getattr(own, "__annotations__", {}))}


def _is_json(alternatives: tuple[Any, ...]) -> bool:
    """Text, numbers, and lists and dictionaries of more than those."""

    def holds_more(kinds: tuple[Any, ...]) -> bool:
        found = [own for own in alternatives if (typing.get_origin(own) or own) in kinds]
        return any((typing.get_args(own) or (Any,))[-1] not in (str, int, float, bool) for own in found)

    return (
        str in alternatives
        and (int in alternatives or float in alternatives)
        and holds_more(_LISTS)
        and holds_more(_DICTS)
    )


def _array(args: tuple[Any, ...]) -> str:
    shape, dtype = (*args, Any, Any)[:2]
    scalar = getattr((typing.get_args(dtype) or (Any,))[0], "__name__", "").rstrip("_")
    text = scalar if scalar in _DTYPES else "int" if "int" in scalar and "float" not in scalar else "float"
    axes = typing.get_args(shape)
    for _ in axes if axes and ... not in axes else [0]:
        text = f"array[{text}]"
    return text
