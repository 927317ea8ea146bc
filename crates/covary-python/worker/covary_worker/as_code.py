"""Reads the text that a value gives of itself, where that is code which would make it again."""

from __future__ import annotations

import ast
import builtins
import linecache
import sys
from types import CodeType, FunctionType
from typing import Any, Callable

from .naming import import_path

Json = Any

_MAX_TEXT = 1500


class NoCodeError(Exception):
    pass


def recipe_of(value: Any, write: Callable[[Any], Json], is_own: bool) -> Json:
    """The calls in its `repr`. A library's are also made, to see that they give an equal value."""
    text = repr(value)
    if len(text) > _MAX_TEXT or not text.endswith(")"):
        raise NoCodeError
    try:
        tree = ast.parse(text, mode="eval").body
    except SyntaxError:
        raise NoCodeError from None
    reader = _Reader(type(value), write, is_own)
    written = reader.written(tree)
    if not isinstance(tree, ast.Call) or not (is_own or _is_same(reader.made(tree), value)):
        raise NoCodeError
    return written["recipe"]


def _is_same(made: Any, value: Any) -> bool:
    if type(made) is not type(value):
        return False
    if type(value).__eq__ is object.__eq__ and hasattr(value, "__dict__"):  # type: ignore[comparison-overlap]
        return set(vars(made)) == set(vars(value))
    return (made == value) is True or not hasattr(value, "__dict__")


class _Reader:
    def __init__(self, cls: type, write: Callable[[Any], Json], is_own: bool) -> None:
        self._cls, self._write, self._is_own = cls, write, is_own

    def _named(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            return getattr(self._named(node.value), node.attr)
        if not isinstance(node, ast.Name):
            raise NoCodeError
        module = self._cls.__module__
        homes = [module, module.partition(".")[0], "decimal", "fractions", "uuid"]
        spaces: list[Any] = [{self._cls.__name__: self._cls}, *(vars(sys.modules.get(own, builtins)) for own in homes)]
        # `datetime.date` means the module, though a class of that name may be at hand.
        for space in [{"datetime": sys.modules.get("datetime")}, *spaces, vars(builtins), sys.modules]:
            if space.get(node.id) is not None:
                return space[node.id]
        raise NoCodeError

    def made(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Call):
            keywords = {str(own.arg): self.made(own.value) for own in node.keywords}
            return self._named(node.func)(*map(self.made, node.args), **keywords)
        if isinstance(node, (ast.List, ast.Tuple)):
            return (list if isinstance(node, ast.List) else tuple)(map(self.made, node.elts))
        if isinstance(node, ast.Dict):
            return {self.made(key): self.made(item) for key, item in zip(node.keys, node.values) if key}
        return self._named(node) if isinstance(node, (ast.Name, ast.Attribute)) else ast.literal_eval(node)

    def written(self, node: ast.expr) -> Json:
        if isinstance(node, ast.Call):
            function = self._named(node.func)
            path = import_path(function, shortest=not self._is_own)
            # Text inside an object is not to be run, so a call is of a class or of something from the same package.
            package = self._cls.__module__.partition(".")[0].lstrip("_")
            is_maker = isinstance(function, type) or (path or "").partition(".")[0] == package
            if path is None or not is_maker or any(own.arg is None for own in node.keywords):
                raise NoCodeError
            keywords = [[own.arg, self.written(own.value)] for own in node.keywords]
            return {"class": path, "recipe": ["f", path, [self.written(own) for own in node.args], keywords]}
        if isinstance(node, (ast.List, ast.Tuple)):
            items = [self.written(own) for own in node.elts]
            return items if isinstance(node, ast.List) else {"t": items}
        if isinstance(node, ast.Dict):
            return {"d": [[self.written(key), self.written(item)] for key, item in zip(node.keys, node.values) if key]}
        return self._write(self.made(node))


def lambda_text(function: FunctionType) -> str:
    """The source of a lambda that uses nothing from around it."""
    code = function.__code__
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 : code.co_firstlineno]
    line = "".join(lines) if not code.co_freevars else ""
    starts = [at for at in range(len(line)) if line.startswith("lambda", at)]
    for text in (
        line[start:end] for start in starts for end in range(len(line), start, -1) if line[end - 1] in ",)]}\n"
    ):
        try:
            tree = ast.parse(text[:-1], mode="eval")
        except SyntaxError:
            continue
        inner = [own for own in compile(tree, "", "eval").co_consts if isinstance(own, CodeType)]
        if isinstance(tree.body, ast.Lambda) and _outline(inner[-1]) == _outline(code):
            return ast.unparse(tree)
    raise NoCodeError


def _outline(code: CodeType) -> object:
    return code.co_code, code.co_names, code.co_varnames, [own for own in code.co_consts if type(own) is not CodeType]
