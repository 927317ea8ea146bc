"""Says what functions and constructors take, as the interpreter sees them once their modules are imported."""

from __future__ import annotations

import contextlib
import datetime
import decimal
import inspect
import sys
import typing
import uuid
from collections.abc import Iterator
from typing import Any, Callable

from .calls import Caller
from .encode import Json
from .fields import Field, declared_fields, is_django_model
from .hints import Names, Writer
from .limits import Limits, limits_of
from .project import UnavailableError, describe, load

_SECONDS = 7.0
_EMPTY = inspect.Parameter.empty
_LITERALS = (int, float, str, bool, type(None))
#: The classes whose methods a law may call, if the project has imported their library.
_LIBRARY_CLASSES = (
    "numpy.ndarray",
    "pandas.DataFrame",
    "pandas.Series",
    "pandas.core.groupby.DataFrameGroupBy",
    "networkx.Graph",
    "networkx.DiGraph",
)
#: What the subclass of a built-in type is made from.
_CONTENTS: dict[type, Any] = {
    dict: dict,
    list: list,
    set: set,
    frozenset: set,
    tuple: list,
    str: str,
    int: int,
    float: float,
}
_COLUMNS = {
    **dict.fromkeys(("Integer", "AutoField"), int),
    **dict.fromkeys(("Char", "Text", "Slug"), str),
    "Boolean": bool,
    "Float": float,
    "Decimal": decimal.Decimal,
    "DateTime": typing.Annotated[datetime.datetime, type("Aware", (), {"tz": ...})],
    "Date": datetime.date,
    "Time": datetime.time,
    "Duration": datetime.timedelta,
    "UUID": uuid.UUID,
}


class Parameter(typing.NamedTuple):
    name: str
    kind: str
    hint: Any
    limits: Limits
    #: An ellipsis stands for one that is no literal.
    default: Any
    #: What the object calls it, for a declared field.
    attribute: str | None = None


def describe_all(caller: Caller, request: Json, send: Callable[[Json], None]) -> None:
    """One line for each function that could be looked at, and one with the names of further methods."""
    project = caller.project
    methods: set[str] = set()
    caller.clock.start(_SECONDS)
    for number, (module, imports, paths) in enumerate(request["signatures"]):
        for path, is_whole in paths or [(None, False)]:
            caller.clock.call, caller.clock.expired = -1 - number, False
            try:
                load(module)
                if path is None:
                    continue
                found = project.find(path)
                home = getattr(found, "__module__", None)
                names = Names(project, home if home in sys.modules else module, imports)
                writers = [Writer(project, names, request["known"], is_usual) for is_usual in (False, True)]
                names.update({own.__name__: own for own in getattr(found, "__type_params__", ())})
                answer: Json = {"params": [_written(own, writers) for own in _parameters(found, is_whole)]}
                methods.update(dir(found) if isinstance(found, type) else ())
                answer.update({"is_stored": True} if isinstance(found, type) and is_django_model(found) else {})
            except BaseException as error:
                answer = {"error": str(error) if isinstance(error, UnavailableError) else describe(error)}
            caller.clock.call = 0
            send({"module": module, "path": path, **answer})
    caller.clock.stop()
    for path in _LIBRARY_CLASSES:
        with contextlib.suppress(Exception):
            methods.update(dir(project.find(path)) if path.partition(".")[0] in sys.modules else ())
    send({"methods": sorted(name for name in methods if not name.startswith("_"))})
    send({"done": True})


def _written(parameter: Parameter, writers: list[Writer]) -> Json:
    written: Json = {"keyword": parameter.name, "name": parameter.attribute or parameter.name, "kind": parameter.kind}
    written["optional"] = parameter.default is not _EMPTY
    if type(parameter.default) in _LITERALS and parameter.default == parameter.default:
        written["default"] = repr(parameter.default)
    if parameter.hint is not _EMPTY:
        with contextlib.suppress(Exception):
            written["types"] = [writer.text(parameter.hint, parameter.limits) for writer in writers]
    return written


def _parameters(found: Any, is_whole: bool) -> list[Parameter]:
    """Unless `is_whole`, the source shows which there are, and only their hints are wanted."""
    if not isinstance(found, type):
        return list(_of_function(getattr(found, "fget", None) or getattr(found, "func", found)))
    fields = declared_fields(found) if is_whole else None
    if fields is None:
        base = next((own for own in _CONTENTS if issubclass(found, own)), None)
        maker = next((own for own in (found.__init__, found.__new__) if inspect.isfunction(own)), None)  # type: ignore[misc]
        if maker is not None:
            return list(_of_function(maker))[1:]
        return [Parameter("content", "POSITIONAL_ONLY", _CONTENTS[base], {}, _EMPTY)] if base else []
    if is_django_model(found):
        return [_of_column(own) for own in fields if not own.about.auto_created and own.about.editable]
    written = {own.name: own for own in _of_function(found)}
    hints = {name: hint for own in reversed(found.__mro__) for name, hint in _annotations(own).items()}
    declared = [_of_field(own, written.get(own.keyword), hints.get(own.attribute, _EMPTY)) for own in fields]
    declared = [own._replace(attribute=field.attribute) for own, field in zip(declared, fields)]
    # A dataclass may also take values that it does not keep.
    kept = {own.name: own for own in declared}
    return (
        [kept.get(name, own) for name, own in written.items()] if hasattr(found, "__dataclass_fields__") else declared
    )


def _annotations(thing: Any) -> dict[str, Any]:
    if sys.version_info >= (3, 14):
        annotationlib = load("annotationlib")
        return dict(annotationlib.get_annotations(thing, format=annotationlib.Format.FORWARDREF))
    return dict(vars(thing).get("__annotations__", {}) if isinstance(thing, type) else thing.__annotations__)


def _of_function(function: Any) -> Iterator[Parameter]:
    lenient = {"annotation_format": load("annotationlib").Format.FORWARDREF} if sys.version_info >= (3, 14) else {}
    for own in inspect.signature(function, **lenient).parameters.values():
        default, limits = own.default, {}
        # A web framework's `Query(10, ge=1)` stands where the default would, and is no value to pass.
        if hasattr(default, "is_required") and hasattr(default, "metadata"):
            default, limits = _EMPTY, limits_of([default])
        elif type(default).__name__ in ("Depends", "Security"):
            default = _EMPTY
        yield Parameter(own.name, own.kind.name, own.annotation, limits, default)


def _of_field(field: Field, written: Parameter | None, hint: Any) -> Parameter:
    about = field.about
    if hasattr(about, "is_required"):
        default = _EMPTY if about.is_required() else ... if about.default_factory else about.default
        return Parameter(field.keyword, "KEYWORD_ONLY", about.annotation, limits_of([about]), default)
    if hasattr(about, "outer_type_"):
        hint = typing.Optional[about.outer_type_] if about.allow_none else about.outer_type_
        return Parameter(
            field.keyword, "KEYWORD_ONLY", hint, limits_of([about.field_info]), _EMPTY if about.required else ...
        )
    if hasattr(about, "columns"):
        with contextlib.suppress(Exception):
            hint = about.columns[0].type.python_type
        return Parameter(field.keyword, "KEYWORD_ONLY", hint, {}, ... if about.columns[0].nullable else _EMPTY)
    written = written or Parameter(field.keyword, "KEYWORD_ONLY", _EMPTY, {}, _EMPTY)
    hint = getattr(about, "type", None) or hint
    return written._replace(hint=hint, limits={**written.limits, **limits_of([about, getattr(about, "default", None)])})


def _of_column(field: Field) -> Parameter:
    column = field.about
    kind = column.get_internal_type()
    hint = column.related_model or next((own for name, own in _COLUMNS.items() if name in kind), _EMPTY)
    limits = {} if column.related_model else limits_of([column])
    limits.update({"ge": max(0, limits.get("ge", 0))} if "Positive" in kind else {})
    limits.update({"choices": [getattr(own, "value", own) for own, _ in column.flatchoices]} if column.choices else {})
    is_optional = column.null or column.blank or column.has_default()
    hint = typing.Optional[hint] if column.null and hint is not _EMPTY else hint
    return Parameter(field.keyword, "KEYWORD_ONLY", hint, limits, ... if is_optional else _EMPTY)
