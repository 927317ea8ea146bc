"""Writes assertions about a call as people would, and tries them."""

from __future__ import annotations

import ast
import contextlib
import io
import itertools
import math
import re
import sys
import warnings
from collections.abc import AsyncIterator, Awaitable, Collection, Iterator
from importlib.util import find_spec
from typing import Any

from .clock import Stopped
from .encode import Json

_MAX_LITERAL = 400
_MAX_FIELDS = 12
_MAX_HEARD = 2000
_PYTEST_NAMES = {"Raises": "raises", "Warns": "warns"}


def answer(request: Json) -> list[str]:
    """Proposals come plainest first. `refute` gives the first of them that fails."""
    if "results" in request:
        return _holding(_about_results(*request["results"]))
    if "asides" in request:
        return _holding(_about_asides(*request["asides"]))
    if "listen" in request:
        return [ascii(_asides(*call["asides"]))[:_MAX_HEARD] for call in request["listen"]]
    if "confirm" in request:
        return list(filter(_passes, request["confirm"]))
    return next(([_in_pytest(text)] for text in request["refute"] if not _passes(text)), [])


def _holding(proposals: Iterator[list[str]]) -> list[str]:
    # A folder of this machine has no place in a test.
    return [text for text in map("\n".join, proposals) if sys.path[0] not in text and _passes(text)]


def _passes(text: str) -> bool:
    try:
        exec(text, {})
    except Stopped:
        raise
    except BaseException:
        return False
    return True


def _evaluate(setup: list[str], call: str) -> tuple[Any, dict[str, Any]]:
    names: dict[str, Any] = {}
    exec("\n".join(setup), names)
    # `del` and an assignment are calls that give nothing.
    is_expression = isinstance(ast.parse(call).body[0], ast.Expr)
    return eval(compile(call, "<assertion>", "eval" if is_expression else "exec"), names), names


def _about_results(setup: list[str], call: str, receiver: str | None) -> Iterator[list[str]]:
    """`receiver` names a value that the call changes."""
    try:
        value, names = _evaluate(setup, call)
        if isinstance(value, AsyncIterator):
            return
        if isinstance(value, Awaitable):
            setup, call = ["import asyncio", *setup], f"asyncio.run({call})"
        elif isinstance(value, Iterator):
            call = f"list({call})"
        value, names = _evaluate(setup, call)
    except (Exception, SystemExit) as error:
        yield from _expecting("Raises", error, setup, call)
        return
    yield from ([*setup, f"assert {claim}"] for claim in _claims(call, value))
    if receiver:
        yield from ([*setup, call, f"assert {claim}"] for claim in _claims(receiver, names[receiver]))


def _asides(setup: list[str], call: str) -> tuple[list[Warning], str]:
    """What the call warns of, and what it prints."""
    with warnings.catch_warnings(record=True) as caught, contextlib.redirect_stdout(io.StringIO()) as output:
        warnings.simplefilter("always")
        with contextlib.suppress(Exception):
            _evaluate(setup, call)
    return [warning.message for warning in caught if isinstance(warning.message, Warning)], output.getvalue()


def _about_asides(setup: list[str], call: str) -> Iterator[list[str]]:
    caught, printed = _asides(setup, call)
    for warning in caught[:2]:
        yield from _expecting("Warns", warning, setup, call)
    strict = ["with warnings.catch_warnings():", '    warnings.simplefilter("error")', f"    {call}"]
    yield ["import warnings", *setup, *strict]
    if len(printed) <= _MAX_LITERAL:
        capture = ["with contextlib.redirect_stdout(io.StringIO()) as output:", f"    {call}"]
        yield ["import contextlib, io", *setup, *capture, f"assert output.getvalue() == {printed!r}"]


def _expecting(verb: str, error: BaseException, setup: list[str], call: str) -> Iterator[list[str]]:
    """It pins the class alone. A test of the wording is brittle."""
    cls = type(error)
    if cls.__module__ != "builtins":
        setup = [f"from {cls.__module__} import {cls.__qualname__.partition('.')[0]}", *setup]
    yield ["import unittest", *setup, f"with unittest.TestCase().assert{verb}({cls.__qualname__}):", f"    {call}"]


def _in_pytest(text: str) -> str:
    """Checks are tried in unittest's form, because importing pytest takes long."""
    found = re.search(r"(?m)^with unittest\.TestCase\(\)\.assert(Raises|Warns)\(", text)
    if found is None or find_spec("pytest") is None:
        return text
    start = f"with pytest.{_PYTEST_NAMES[found[1]]}("
    return text[: found.start()].replace("unittest", "pytest", 1) + start + text[found.end() :]


def _claims(text: str, value: Any, depth: int = 0) -> Iterator[str]:
    if value is None or isinstance(value, bool):
        yield f"{text} is {value}"
    elif isinstance(value, float) and not math.isfinite(value):
        yield f"str({text}) == {str(value)!r}"
    elif literal := _literal(value):
        yield f"{text} == {literal}"
        yield f"repr({text}) == {literal!r}"
    elif depth < 2 and hasattr(value, "tolist") and not isinstance(value, type):
        yield from _claims(f"{text}.tolist()", value.tolist(), depth)
        yield from _claims(f"{text}.to_dict()", value.to_dict(), depth) if hasattr(value, "to_dict") else ()
    elif depth < 2 and hasattr(value, "iloc") and hasattr(value, "to_dict"):
        yield from _claims(f"{text}.to_dict()", value.to_dict(), depth)
    elif depth < 2:
        for show in (str, repr):
            with contextlib.suppress(Exception):
                if len(written := show(value)) <= _MAX_LITERAL and " at 0x" not in written:
                    yield f"{show.__name__}({text}) == {written!r}"
        if isinstance(value, (list, tuple)):
            yield f"len({text}) == {len(value)}"
            for place, item in enumerate(value[:_MAX_FIELDS]):
                yield from _claims(f"{text}[{place}]", item, depth + 1)
        elif isinstance(value, Collection):
            with contextlib.suppress(Exception):
                yield f"len({text}) == {len(value)}"
                yield from _claims(f"list({text})", list(itertools.islice(value, _MAX_LITERAL)), depth + 1)
        for name, field in _fields(value)[:_MAX_FIELDS]:
            yield from _claims(f"{text}.{name}", field, depth + 1)
        yield f"{text} is not None"


def _fields(value: Any) -> list[tuple[str, Any]]:
    fields = []
    for name in dir(value) if type(value).__module__ != "builtins" else ():
        with contextlib.suppress(Exception):
            if not name.startswith("_") and not callable(field := getattr(value, name)):
                fields.append((name, field))
    return fields


def _literal(value: Any) -> str:
    """Source text for the value, if it is short and plain."""
    try:
        text = "{" + ", ".join(sorted(map(repr, value))) + "}" if type(value) is set and value else repr(value)
        return text if len(text) <= _MAX_LITERAL and bool(ast.literal_eval(text) == value) else ""
    except Exception:
        return ""
