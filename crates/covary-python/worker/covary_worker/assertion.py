"""Writes assertions about a call as people would, and tries them."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import AsyncIterator, Awaitable, Iterator
from importlib.util import find_spec
from typing import Any

from .clock import Stopped
from .encode import Json
from .project import message_of

_MAX_LITERAL = 400
_MAX_FIELDS = 12
_MESSAGE_WORDS = 3


def propose(setup: list[str], call: str, receiver: str | None) -> list[str]:
    """Statements that hold of the original code, the plainest first. `receiver` names a value that `call` changes."""
    names: dict[str, Any] = {}
    exec("\n".join(setup), names)
    try:
        value = eval(call, names)
        if isinstance(value, Awaitable):
            setup, call = ["import asyncio", *setup], f"asyncio.run({call})"
        elif isinstance(value, Iterator):
            call = f"list({call})"
        elif isinstance(value, AsyncIterator):
            return []
        names = {}
        exec("\n".join(setup), names)
        value = eval(call, names)
    except Exception as error:
        return ["\n".join(lines) for lines in _raises(setup, call, error)]
    found = [[*setup, f"assert {claim}"] for claim in _claims(call, value)]
    if receiver:
        found += [[*setup, call, f"assert {claim}"] for claim in _claims(receiver, names[receiver])]
    return [text for text in map("\n".join, found) if passes(text)]


def passes(text: str) -> bool:
    try:
        exec(text, {})
    except Stopped:
        raise
    except BaseException:
        return False
    return True


def _raises(setup: list[str], call: str, error: Exception) -> Iterator[list[str]]:
    cls = type(error)
    if cls.__module__ != "builtins":
        setup = [f"from {cls.__module__} import {cls.__qualname__.partition('.')[0]}", *setup]
    words = re.search(rf"[A-Za-z]+( [A-Za-z]+){{0,{_MESSAGE_WORDS - 1}}}", message_of(error))
    for match in (None, words[0]) if words else (None,):
        form = f"assertRaisesRegex({cls.__qualname__}, {match!r})" if match else f"assertRaises({cls.__qualname__})"
        lines = ["import unittest", *setup, f"with unittest.TestCase().{form}:", f"    {call}"]
        if passes("\n".join(lines)):
            yield lines


def _claims(text: str, value: Any, depth: int = 0) -> Iterator[str]:
    if value is None or isinstance(value, bool):
        yield f"{text} is {value}"
    elif isinstance(value, float) and not math.isfinite(value):
        yield f"str({text}) == {str(value)!r}"
    elif literal := _literal(value):
        yield f"{text} == {literal}"
        yield f"repr({text}) == {repr(value)!r}"
    elif depth < 2:
        if isinstance(value, (list, tuple)):
            yield f"len({text}) == {len(value)}"
            for place, item in enumerate(value[:_MAX_FIELDS]):
                yield from _claims(f"{text}[{place}]", item, depth + 1)
        fields = [name for name in dir(value) if not name.startswith("_")]
        shown = 0
        for name in fields if type(value).__module__ != "builtins" else ():
            try:
                field = getattr(value, name)
            except Exception:
                continue
            if not callable(field) and shown < _MAX_FIELDS:
                shown += 1
                yield from _claims(f"{text}.{name}", field, depth + 1)
        for show in (str, repr):
            written = show(value)
            if len(written) <= _MAX_LITERAL and " at 0x" not in written:
                yield f"{show.__name__}({text}) == {written!r}"
        yield f"{text} is not None"


def _literal(value: Any) -> str:
    """Source text for the value, if it is short and plain."""
    try:
        text = repr(value)
        return text if len(text) <= _MAX_LITERAL and bool(ast.literal_eval(text) == value) else ""
    except Exception:
        return ""


def _in_pytest(text: str) -> str:
    """Checks are tried in unittest's form, because importing pytest takes long."""
    if not text.startswith("import unittest\n") or find_spec("pytest") is None:
        return text
    text = re.sub(r"(?m)^with unittest.TestCase\(\).assertRaisesRegex\(([\w.]+), ", r"with pytest.raises(\1, match=", text)
    text = re.sub(r"(?m)^with unittest.TestCase\(\).assertRaises\(", "with pytest.raises(", text)
    return text.replace("unittest", "pytest", 1)


def answer(request: Json) -> list[str]:
    """Either the statements that hold of the original, or the first of them that does not hold of a mutant."""
    if "propose" in request:
        return propose(*request["propose"])
    return next(([_in_pytest(text)] for text in request["refute"] if not passes(text)), [])
