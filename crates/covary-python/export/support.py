"""What exported tests need in order to mean what their laws do. A file gets only the definitions that it uses."""

from __future__ import annotations

import asyncio
import collections.abc
import copy
import functools
import inspect
import itertools
import math
import unicodedata
from collections.abc import Callable
from typing import Any


class _Within:
    """Compares as a law does: floats up to either bound, and objects by their own equality or else their fields."""

    def __init__(self, relative: float = 0.0, absolute: float = 0.0, at_zero: float | None = None) -> None:
        self.relative, self.absolute = relative, absolute
        self.at_zero = absolute if at_zero is None else at_zero

    def __repr__(self) -> str:
        return f"within({self.relative}, {self.absolute})"

    def equal(self, a: Any, b: Any, outer: tuple[int, ...] = ()) -> bool:
        if id(a) in outer:
            return True
        outer = (*outer, id(a))
        if hasattr(a, "iloc") and type(b) is type(a) and _labels(a) != _labels(b):
            return False
        if getattr(a, "ndim", 0) or getattr(b, "ndim", 0):
            return self.equal(_cells(a), _cells(b), outer)
        a, b = _as_data(a), _as_data(b)
        if (type(a) is float and hasattr(b, "__float__")) or (type(b) is float and hasattr(a, "__float__")):
            return self.close(float(a), float(b))
        if type(a) in (list, tuple) and type(b) is type(a):
            return len(a) == len(b) and all(self.equal(x, y, outer) for x, y in zip(a, b))
        if type(a) is set and type(b) is set:
            return self.same_items(a, b)
        if type(a) is dict and type(b) is dict:
            if a.keys() != b.keys():
                return self.same_items(a.items(), b.items())
            return all(self.equal(a[key], b[key], outer) for key in a)
        if type(a) is not type(b) or type(a).__module__ == "builtins":
            return bool(a == b) or (callable(a) and type(a) is type(b))
        if type(a).__eq__ is object.__eq__:  # type: ignore[comparison-overlap]
            return self.equal(_fields(a), _fields(b), outer)
        return bool(a == b) or (_fields(a) != _fields(b) and self.equal(_fields(a), _fields(b), outer))

    def close(self, a: float, b: float) -> bool:
        assert not (math.isnan(a) and math.isnan(b)), "both sides are NaN"
        return math.isclose(a, b, rel_tol=self.relative, abs_tol=self.absolute if a and b else self.at_zero)

    def above(self, a: Any, b: Any, or_equal: bool = False) -> bool:
        if any(getattr(side, "ndim", 0) for side in (a, b)):
            sides = (
                getattr(side, "values", side) if getattr(side, "ndim", 0) else itertools.repeat(side) for side in (a, b)
            )
            return all(self.above(x, y, or_equal) for x, y in zip(*sides))
        return bool(a >= b or self.equal(a, b)) if or_equal else bool(a > b)

    def at_least(self, a: Any, b: Any) -> bool:
        return self.above(a, b, or_equal=True)

    def at_most(self, a: Any, b: Any) -> bool:
        if any(getattr(side, "ndim", 0) for side in (a, b)):
            return self.at_least(b, a)
        return bool(a <= b or self.equal(a, b))

    def missing(self, wanted: Any, have: Any) -> list[Any]:
        left, lacking = list(have), []
        for item in wanted:
            exact = (at for at, other in enumerate(left) if repr(other) == repr(item) and self.equal(item, other))
            near = (at for at, other in enumerate(left) if self.equal(item, other))
            place = next(itertools.chain(exact, near), None)
            if place is None:
                lacking.append(item)
            else:
                del left[place]
        return lacking

    def count(self, items: Any, member: Any) -> int:
        return items.count(member) if isinstance(items, str) else sum(self.equal(item, member) for item in items)

    def contains(self, items: Any, member: Any) -> bool:
        return self.count(items, member) > 0

    def same_items(self, a: Any, b: Any) -> bool:
        return not self.missing(a, b) and len(list(a)) == len(list(b))

    def subset(self, part: Any, whole: Any) -> bool:
        return all(self.contains(list(whole), item) for item in part)

    def disjoint(self, a: Any, b: Any) -> bool:
        return not any(self.contains(list(b), item) for item in a)

    def adds(self, after: Any, before: Any, member: Any) -> bool:
        came = self.missing(after, before)
        if not came or self.missing(before, after) or self.contains(list(before), member):
            return False
        is_kept = not isinstance(after, dict) or all(self.equal(after[key], before[key]) for key in before)
        return is_kept and all(self.equal(item, member) for item in came)

    def removes(self, after: Any, before: Any, member: Any) -> bool:
        return self.adds(before, after, member)

    def startswith(self, whole: Any, part: Any) -> bool:
        return self.equal(list(whole)[: len(part)], list(part))

    def endswith(self, whole: Any, part: Any) -> bool:
        return self.startswith(list(whole)[::-1], list(part)[::-1])


def _labels(table: Any) -> Any:
    """All of a series or a frame but its cells."""
    axes = [(axis.tolist(), axis.names) for axis in table.axes]
    return axes, [str(own) for own in table.dtypes] if table.ndim > 1 else (table.name, str(table.dtype))


def _cells(grid: Any) -> Any:
    """Nested lists, in which one empty cell equals another."""
    grid = grid.astype(object).where(grid.notna(), None).values if hasattr(grid, "iloc") else grid
    items = grid.tolist() if getattr(grid, "ndim", 0) else grid
    return [_cells(item) for item in items] if isinstance(items, list) else None if items != items else items


def _as_data(value: Any) -> Any:
    """The built-in value that a standard collection or a NumPy value stands for."""
    cls = type(value)
    if cls.__module__ == "numpy" and hasattr(value, "tolist"):
        return value.tolist()
    if cls.__module__ not in ("builtins", "collections") or cls in (str, bytes, list, tuple, dict, set):
        return value
    if isinstance(value, collections.abc.Mapping):
        return dict(value)
    if isinstance(value, (frozenset, bytearray)):
        return set(value) if isinstance(value, frozenset) else bytes(value)
    return list(value) if isinstance(value, collections.abc.Collection) else value


def _fields(value: Any) -> dict[str, Any]:
    cls = type(value)
    slots = [name for name in dir(cls) if inspect.ismemberdescriptor(inspect.getattr_static(cls, name, None))]
    found = {name: getattr(value, name) for name in slots if not name.startswith("__") and hasattr(value, name)}
    for name, field in getattr(value, "__dict__", {}).items():
        if "cached" not in type(inspect.getattr_static(cls, name, None)).__name__.lower():
            found[name] = field
    kinds: tuple[Any, ...] = (list, tuple, dict, set, frozenset, str, int, float)
    for kind in kinds:
        if isinstance(value, kind):
            found[""] = kind(value)
    return found if found or " at 0x" in repr(value) else {"": repr(value)}


def _plain(result: Any) -> Any:
    """A result as a law sees it: awaited, listed, and in built-in types."""
    if inspect.iscoroutine(result):
        return _plain(asyncio.run(result))
    if isinstance(result, collections.abc.Iterator):
        items = list(itertools.islice(result, 5001))
        assert len(items) <= 5000, "the iterator does not end"
        return _plain(items)
    result = _as_data(result) if getattr(result, "ndim", 0) == 0 else result
    return type(result)(map(_plain, result)) if type(result) in (list, tuple) else result


def _already_plain(result: Any) -> Any:
    assert type(_plain(result)) is type(result)
    if type(result) in (list, tuple):
        for item in result:
            _already_plain(item)
    return result


def _already_done(result: Any) -> None:
    """Fails if a call that was made for its effect has yet to have it."""
    assert not inspect.iscoroutine(result) and not inspect.isgenerator(result), "the call is lazy"


def _after(value: Any, call: Callable[[Any], object]) -> Any:
    """The value as the call leaves it."""
    _plain(call(value))
    return value


def _accepts(call: Callable[[], object]) -> bool:
    try:
        _plain(call())
    except Exception:
        return False
    return True


def _restored(cls: Any, fields: dict[str, Any], *args: Any) -> Any:
    made = cls.__new__(cls, *args)
    for name, field in fields.items():
        object.__setattr__(made, name, field)
    return made


def _set_field(whole: Any, name: str, part: Any) -> Any:
    if hasattr(whole, "iloc"):
        return whole.assign(**{name: part})
    if isinstance(whole, tuple) or type(whole).__module__ == "datetime":
        return getattr(whole, "_replace" if isinstance(whole, tuple) else "replace")(**{name: part})
    changed = copy.copy(whole)
    object.__setattr__(changed, f"_{name}" if {name, f"_{name}"} & set(_fields(whole)) == {f"_{name}"} else name, part)
    return changed


def _like(model: Any, items: Any) -> Any:
    """The items in the same kind of container as the model."""
    if isinstance(model, str):
        return "".join(items)
    if hasattr(model, "ndim"):
        if hasattr(model, "iloc"):
            return type(model)(list(items), index=model.index, **({"name": model.name} if model.ndim == 1 else {}))
        return __import__("numpy").array(list(items))
    return next((kind for kind in (tuple, set, bytes) if type(model) is kind), list)(items)


def _put(whole: Any, path: Any, part: Any) -> Any:
    key, _, rest = path.partition(".") if isinstance(path, str) else (path, "", "")
    if isinstance(whole, dict):
        return {**whole, key: _put(whole.get(key, {}), rest, part) if rest else part}
    if isinstance(key, str) and not key.lstrip("-").isdigit():
        return _set_field(whole, key, _put(getattr(whole, key), rest, part) if rest else part)
    items = list(whole)
    items[int(key)] = _put(items[int(key)], rest, part) if rest else part
    return _like(whole, items)


def _places(value: Any) -> list[int]:
    return list(range(len(value if hasattr(value, "iloc") else list(value))))


def _picked(value: Any, places: list[int]) -> Any:
    if hasattr(value, "iloc"):
        return value.take(places)
    items = list(value.items() if isinstance(value, dict) else value)
    picked = [items[place] for place in places]
    return dict(picked) if isinstance(value, dict) else _like(value, picked)


def _reversed(value: Any) -> Any:
    return _picked(value, _places(value)[::-1])


def _rotated(value: Any, steps: int = 1) -> Any:
    places = _places(value)
    steps %= max(len(places), 1)
    return _picked(value, places[steps:] + places[:steps])


def _split_mix(state: int) -> int:
    """What SplitMix64 gives next from this state."""
    state = (state + 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state = (state ^ state >> shift) * factor % 2**64
    return state ^ state >> 31


def _shuffled(value: Any, seed: int = 0) -> Any:
    """The order depends on the seed and the length alone."""
    items = _places(value)
    label = _split_mix(len(items))
    state = _split_mix(seed) ^ (label << 17 | label >> 47) % 2**64
    for turn, place in enumerate(range(len(items) - 1, 0, -1)):
        other = _split_mix(state + turn * 0x9E3779B97F4A7C15) * place >> 64
        items[place], items[other] = items[other], items[place]
    return _picked(value, items)


def _unique(value: Any) -> Any:
    items = list(value)
    return _like(value, (item for place, item in enumerate(items) if item not in items[:place]))


def _flatten(rows: Any) -> list[Any]:
    return [item for row in rows for item in row]


def _transpose(rows: Any) -> Any:
    assert len({len(row) for row in rows}) <= 1, "the rows differ in length"
    return _like(rows, map(list, zip(*rows)))


def _sum(items: Any, start: Any = 0) -> Any:
    return functools.reduce(lambda total, item: total + item, items, start)


def _mean(items: Any) -> Any:
    return _sum(items) / len(items)


def _type(value: Any) -> str:
    return type(value).__name__


def _isinstance(value: Any, names: Any) -> bool:
    wanted = {names} if isinstance(names, str) else set(names)
    return any(cls.__name__ in wanted for cls in type(value).__mro__)


def _sign(x: Any) -> int:
    assert x == x, "NaN has no order"
    return int(x > 0) - int(x < 0)


def _clamp(x: Any, low: Any, high: Any) -> Any:
    return min(max(x, low), high)


def _casefold(text: str) -> str:
    return "".join(letter.lower() for letter in text.lower().upper())


def _strip(text: str, letters: str | None = None, side: str = "strip") -> str:
    # Python alone takes the separators U+001C to U+001F for white space.
    spaces = "".join(letter for letter in text if letter.isspace() and not "\x1c" <= letter <= "\x1f")
    return str(getattr(text, side)(spaces if letters is None else letters))


def _lstrip(text: str, letters: str | None = None) -> str:
    return _strip(text, letters, "lstrip")


def _rstrip(text: str, letters: str | None = None) -> str:
    return _strip(text, letters, "rstrip")


def _rot13(text: str) -> str:
    return text.translate({first + place: first + (place + 13) % 26 for first in (65, 97) for place in range(26)})


def _nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _nfd(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def _axes(point: Any) -> list[str]:
    has = point.__contains__ if isinstance(point, dict) else functools.partial(hasattr, point)
    names = list(itertools.takewhile(has, "xyz"))
    return names if len(names) > 1 else []


def _coordinates(point: Any) -> list[Any]:
    return [point[name] if isinstance(point, dict) else getattr(point, name) for name in _axes(point)] or list(point)


def _with_coordinates(point: Any, new: list[Any]) -> Any:
    if not _axes(point):
        return _like(point, new)
    return functools.reduce(lambda moved, part: _put(moved, *part), zip(_axes(point), new), point)


def _each_number(value: Any, change: Callable[[Any], Any], column: Any = None) -> Any:
    if hasattr(value, "columns"):
        names = value.select_dtypes("number").columns if column is None else [column]
        return value.assign(**{name: change(value[name]) for name in names})
    if column is not None:
        return _like(value, [_put(row, column, change(row[column])) for row in _as_data(value)])
    if _axes(value) or isinstance(value, (list, tuple, set)):
        return _with_coordinates(value, [_each_number(part, change) for part in _coordinates(value)])
    if isinstance(value, dict):
        return {key: _each_number(part, change) for key, part in value.items()}
    return change(value)


def _scale(value: Any, factor: Any, column: Any = None) -> Any:
    return _each_number(value, lambda x: x * factor, column)


def _shift(value: Any, amount: Any, column: Any = None) -> Any:
    return _each_number(value, lambda x: x + amount, column)


def _each_point(value: Any, move: Callable[[list[Any]], list[Any]]) -> Any:
    parts = _coordinates(value)
    if _axes(value) or (parts and isinstance(_as_data(parts[0]), (int, float))):
        return _with_coordinates(value, move(parts))
    return _like(value, [_each_point(part, move) for part in parts])


def _pairs(a: Any, b: Any) -> list[tuple[Any, Any]]:
    left, right = _coordinates(a), _coordinates(b)
    assert len(left) == len(right), "the vectors differ in length"
    return list(zip(left, right))


def _vadd(a: Any, b: Any) -> Any:
    return _with_coordinates(a, [_vadd(x, y) if isinstance(x, (list, tuple)) else x + y for x, y in _pairs(a, b)])


def _vsub(a: Any, b: Any) -> Any:
    return _vadd(a, _scale(b, -1))


def _translate(value: Any, offset: Any) -> Any:
    return _each_point(value, lambda point: [x + y for x, y in _pairs(point, offset)])


def _rotate(value: Any, angle: float) -> Any:
    sin, cos = math.sin(angle), math.cos(angle)
    return _each_point(value, lambda p: [p[0] * cos - p[1] * sin, p[0] * sin + p[1] * cos, *p[2:]])


def _quarter_turn(value: Any) -> Any:
    return _each_point(value, lambda p: [-p[1], p[0], *p[2:]])


def _swap_axes(value: Any) -> Any:
    return _each_point(value, lambda p: [p[1], p[0], *p[2:]])


def _dot(a: Any, b: Any) -> Any:
    return _sum(x * y for x, y in _pairs(a, b))


def _norm(vector: Any) -> float:
    return math.hypot(*_coordinates(vector))


def _dist(a: Any, b: Any) -> float:
    return math.hypot(*(x - y for x, y in _pairs(a, b)))
