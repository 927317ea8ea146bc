"""Writes an object that a test has passed as the calls that would make it again."""

from __future__ import annotations

import contextlib
import copyreg
import io
import itertools
import os
import pathlib
import sys
from collections import Counter
from types import BuiltinMethodType, FunctionType
from typing import Any

from .as_code import NoCodeError, lambda_text, recipe_of
from .encode import Encoder, Json, UnwritableError, state_of
from .fields import declared_fields, is_django_model
from .naming import class_path, import_path, library_of
from .project import Project

_MAX_SIZE = 5000
#: Every axis of a grid is cut to this length, so that those which were equal stay so.
_MAX_ROWS = 16
_MAX_STEPS = 10
#: A class is not asked for its text or its state again after so many failures in a row.
_MAX_FAILURES = 4
_GENERATORS = {
    "random.Random": "random.Random",
    "numpy.random.Generator": "numpy.random.default_rng",
    "numpy.random.RandomState": "numpy.random.RandomState",
}


class Origin:
    """An object's constructor call, and the changes that other code has made to it since."""

    def __init__(self, value: Any, keywords: list[Json], size: int, is_whole: bool) -> None:
        #: It is kept so that its `id` stays its own.
        self.value = value
        self.recipe: Json = ["f", class_path(type(value)), [], keywords]
        self.size, self.is_whole, self._steps = size, is_whole, 0

    def add_step(self, method: str, keywords: list[Json], size: int, is_whole: bool) -> None:
        self._steps += 1
        self.is_whole &= is_whole and self._steps <= _MAX_STEPS and self.size + size < _MAX_SIZE // 2
        if self.is_whole:
            self.size += size
            self.recipe = _after({"class": class_path(type(self.value)), "recipe": self.recipe}, method, [], keywords)


def _after(receiver: Json, method: str, args: list[Json], keywords: list[Json] | None = None) -> Json:
    return ["m", method, [receiver, *args], keywords or [], 0]


class RecipeEncoder(Encoder):
    wants_recipes = True
    most_rows = _MAX_ROWS

    def __init__(self, project: Project) -> None:
        super().__init__(project, _MAX_SIZE)
        #: By `id`.
        self.origins: dict[int, Origin] = {}
        #: Whether an object may be asked for its text and its state, which takes longer.
        self.is_thorough = True
        #: Whether a relative of a built-in collection is written as what it is, and whether one was not.
        self.is_exact = self.was_inexact = False
        self._failures: Counter[type] = Counter()

    def cycle(self, distance: int) -> Json:
        raise UnwritableError

    def standalone(self, values: list[Any]) -> list[Json]:
        return self.each(values)

    def as_data(self, value: Any) -> Json:
        if (library_of(type(value)) != "builtins" and isinstance(value, (dict, list, tuple, str))) or hasattr(
            value, "maxlen"
        ):
            if self.is_exact:
                return None
            self.was_inexact = True
        return super().as_data(value)

    def instance(self, value: Any, cls: type) -> Json:
        is_own = self.project.owns(cls)
        path = import_path(cls, shortest=not is_own)
        owner = value.__self__ if isinstance(value, BuiltinMethodType) else None
        # Written as `datetime.now`, it would be read back as a `datetime`, as `datetime.min` is.
        if isinstance(owner, type) and owner.__module__ != "builtins":
            raise UnwritableError
        if callable(value) and (found := import_path(value, shortest=not self._is_own_code(value))):
            return {"class": "constant", "recipe": ["c", found]}
        if isinstance(value, FunctionType) and value.__name__ == "<lambda>":
            return {"class": "constant", "recipe": ["l", lambda_text(value)]}
        if path is None or cls is object:
            raise UnwritableError
        origin = self.origins.get(id(value))
        recipe = None if origin else self._known(value, path) or self._by_fields(value, cls, path)
        if recipe is None and not (origin and origin.is_whole):
            recipe = self._by_asking(value, cls, path, is_own)
        if recipe is None and origin:
            self.spend(origin.size)
            recipe = origin.recipe
        if recipe is None:
            raise UnwritableError
        return {"class": path, "recipe": recipe}

    def _is_own_code(self, value: Any) -> bool:
        file = getattr(sys.modules.get(getattr(value, "__module__", None) or ""), "__file__", None)
        return bool(file and self.project.own_file(file))

    def _known(self, value: Any, path: str) -> Json:
        """For the few whose state lies outside them, or is of no interest."""
        if path in _GENERATORS:
            return ["f", _GENERATORS[path], [0]]
        if isinstance(value, (io.StringIO, io.BytesIO)):
            return ["f", path, [self.value(value.getvalue())]]
        if isinstance(value, pathlib.Path):
            return self._file(value)
        if library_of(type(value)) == "networkx" and hasattr(value, "adjacency"):
            return self._graph(value, path)
        if path.endswith(("WSGIRequest", "ASGIRequest")):
            return self._request(value)
        return None

    def _file(self, path: pathlib.Path) -> Json:
        """One of the same name and content in the scratch folder."""
        made = {"class": "pathlib.Path", "recipe": ["f", "pathlib.Path", [path.name or "folder"]]}
        if path.is_dir():
            return _after(made, "mkdir", [], [["exist_ok", True]])
        if not path.is_file():
            return made["recipe"]
        self.spend(os.path.getsize(path))
        content = path.read_bytes()
        if content.isascii():
            return _after(made, "write_text", [content.decode()])
        return _after(made, "write_bytes", [self.value(content)])

    def _graph(self, graph: Any, path: str) -> Json:
        graph = graph.subgraph(itertools.islice(graph, _MAX_ROWS))
        edges = [edge if edge[2] else edge[:2] for edge in graph.edges(data=True)]
        recipe = ["f", path, [self.value(edges)]]
        nodes = [(node, about) for node, about in graph.nodes(data=True) if about or not graph.degree(node)]
        return _after({"class": path, "recipe": recipe}, "add_nodes_from", [self.value(nodes)]) if nodes else recipe

    def _request(self, request: Any) -> Json:
        def made(recipe: Json) -> Json:
            return {"class": "django.test.RequestFactory", "recipe": recipe}

        data = [self.value(request.POST.dict())] if request.method == "POST" else []
        factory = made(["f", "django.test.RequestFactory", []])
        recipe = ["m", request.method.lower(), [factory, request.get_full_path(), *data]]
        if hasattr(request, "user"):
            # It is lazy until something is asked of it.
            user = self.value(request.user.get_username.__self__ if request.user.pk else request.user.__class__())
            recipe = _after(made(recipe), "__setattr__", ["user", user])
        return recipe

    def _by_fields(self, value: Any, cls: type, path: str) -> Json:
        fields = declared_fields(cls)
        if fields is None:
            return None
        given = getattr(value, "__pydantic_fields_set__", None)
        pairs = [
            (own.keyword, getattr(value, own.attribute)) for own in fields if given is None or own.attribute in given
        ]
        if not is_django_model(cls):
            return ["f", path, [], self.pairs(pairs)]
        # What the database fills in, and a password's salt, differ from run to run.
        filled = {own.keyword for own in fields if own.about.has_default() and callable(own.about.default)}
        filled |= {own.keyword for own in fields if getattr(own.about, "auto_now_add", False)} | {
            "password",
            "last_login",
        }
        usual = {own.keyword: own.about.get_default() for own in fields}
        recipe = [
            "f",
            path,
            [],
            self.pairs([(key, own) for key, own in pairs if key not in filled and own != usual[key]]),
        ]
        return recipe if value._state.adding else _after({"class": path, "recipe": recipe}, "save", [])

    def _by_asking(self, value: Any, cls: type, path: str, is_own: bool) -> Json:
        if not self.is_thorough or self._failures[cls] >= _MAX_FAILURES:
            return None
        left, depth = self._left, len(self._open)
        for pickles in (False, True):
            with contextlib.suppress(Exception):
                recipe = self._by_pickling(value, cls, path) if pickles else recipe_of(value, self.value, is_own)
                self._failures[cls] = 0
                return recipe
            self._left = left
            del self._open[depth:]
        self._failures[cls] += 1
        return None

    def _by_pickling(self, value: Any, cls: Any, path: str) -> Json:
        reducer: Any = copyreg.dispatch_table.get(cls)
        reduced: Any = reducer(value) if reducer else value.__reduce_ex__(2)
        if isinstance(reduced, str):
            return ["c", f"{path.rpartition('.')[0]}.{reduced}"]
        parts: list[Any] = [*reduced, None, None, None]
        function, args, state, items, entries = parts[:5]
        sets_state = state is not None and hasattr(cls, "__setstate__")
        if getattr(function, "__name__", "") == "__newobj__":
            fields = {} if sets_state or state is None else dict(state_of(value))
            recipe = ["r", path, [self.value(fields), *self.each(args[1:])]]
        elif (maker := import_path(function, shortest=not self._is_own_code(function))) and (sets_state or not state):
            recipe = ["f", maker, self.each(args)]
        elif function is cls:
            recipe = ["r", path, [self.value(state), *self.each(args)]]
        else:
            raise NoCodeError
        steps = [
            ("__setstate__", state if sets_state else None),
            ("extend", list(items or ())),
            ("update", dict(entries or ())),
        ]
        for method, argument in steps:
            if argument is not None and (method == "__setstate__" or argument):
                recipe = _after({"class": path, "recipe": recipe}, method, [self.value(argument)])
        return recipe
