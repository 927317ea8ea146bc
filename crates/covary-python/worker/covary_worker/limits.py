"""The limits that annotations and validators put on a value, as the narrowings of a type."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

_KEYS = (
    "ge",
    "gt",
    "le",
    "lt",
    "min_length",
    "max_length",
    "pattern",
    "multiple_of",
    "decimal_places",
    "max_digits",
    "tz",
)
_OPERATORS = {">=": "ge", ">": "gt", "<=": "le", "<": "lt"}
_DJANGO = {"min_value": "ge", "max_value": "le", "min_length": "min_length", "max_length": "max_length"}
#: An open bound on floats becomes a closed one this far inside it, which keeps clear of overflow.
_MARGIN = 1e-6
_MULTIPLES = 40

Limits = dict[str, Any]


def limits_of(notes: Iterable[Any]) -> Limits:
    """Libraries agree on what to call them, so they are read from whatever has them."""
    found: Limits = {}
    for note in notes:
        for inner in ("metadata", "_validators", "validators"):
            if isinstance(parts := getattr(note, inner, None), (list, tuple)):
                found.update(limits_of(parts))
        found.update(limits_of([note.validator]) if hasattr(note, "validator") else {})
        found.update({key: own for key in _KEYS if (own := getattr(note, key, None)) is not None})
        if getattr(note, "compare_op", None) in _OPERATORS:
            found[_OPERATORS[note.compare_op]] = note.bound
        if getattr(note, "code", None) in _DJANGO and not callable(note.limit_value):
            found[_DJANGO[note.code]] = note.limit_value
        if isinstance(options := getattr(note, "options", None), (list, tuple, set, frozenset)):
            found["choices"] = sorted(options, key=repr)
    return found


def narrowed(text: str, limits: Limits, is_usual: bool) -> str:
    """`text` is one alternative of a type."""
    if text in ("int", "float", "decimal.Decimal"):
        return _number(text, limits)
    if text == "datetime.datetime" and "tz" in limits:
        return "AwareDatetime"
    if not text.startswith(("str", "bytes", "list[", "set[", "dict[", "tuple[")):
        return text
    keys = {"min_len": limits.get("min_length"), "max_len": limits.get("max_length")}
    if text == "str" and "pattern" in limits:
        pattern = str(getattr(limits["pattern"], "pattern", limits["pattern"]))
        is_whole = is_usual or (pattern.startswith("^") and pattern.endswith("$"))
        keys["pattern"] = pattern if is_whole else f"(?s:.*)(?:{pattern})(?s:.*)"
    return _with(text, keys)


def _number(text: str, limits: Limits) -> str:
    places = limits.get("decimal_places") if text == "decimal.Decimal" else None
    step = 1 if text == "int" else _MARGIN if places is None else 10**-places
    low = [float(limits[key]) + gap for key, gap in (("ge", 0), ("gt", step)) if key in limits]
    high = [float(limits[key]) - gap for key, gap in (("le", 0), ("lt", step)) if key in limits]
    if "max_digits" in limits:
        reach = 10.0 ** min(limits["max_digits"] - (places or 0), 12) - 1
        low, high = [*low, -reach], [*high, reach]
    least = max((round(own, 12) for own in low if abs(own) < 1e18), default=None)
    most = min((round(own, 12) for own in high if abs(own) < 1e18), default=None)
    if text == "int" and isinstance(unit := limits.get("multiple_of"), int):
        first = math.ceil((0 if least is None else least) / unit)
        multiples = [unit * count for count in range(first, first + _MULTIPLES) if most is None or unit * count <= most]
        return f"Literal{multiples}" if multiples else text
    return _with(text, {"min": least, "max": most, "places": places})


def _with(text: str, keys: Limits) -> str:
    given = ", ".join(f"{key}={own!r}" for key, own in keys.items() if own is not None)
    return f"{text}({given})" if given else text
