"""Finds the tables and defaults that only functions read, whose mutants can be put in place after the import.

The weaver follows each with a statement that hands `rebinding` a way to compute it again.
"""

from __future__ import annotations

import ast
import copy
import re
from collections import Counter
from collections.abc import Iterator

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
#: Calling these has no effect but its result.
_PURE = frozenset(
    ("dict", "float", "frozenset", "int", "len", "list", "max", "min", "range", "set", "sorted", "str", "tuple", "zip")
)
_PURE_METHODS = frozenset(("compile", "escape", "format", "join", "lower", "maketrans", "split", "strip", "upper"))
_REFLECTION = frozenset(("eval", "exec", "globals", "locals", "vars"))
_ACTIVE = (ast.Await, ast.Lambda, ast.NamedExpr, ast.Yield, ast.YieldFrom)


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def echoes(tree: ast.Module) -> set[str]:
    """The functions that only hand their arguments back, as the markers of texts to translate do."""

    def is_echo(node: ast.FunctionDef) -> bool:
        body = node.body[ast.get_docstring(node) is not None :]
        parts = (ast.Return, ast.Tuple, ast.Name, ast.Load)
        return len(body) == 1 and not node.decorator_list and all(isinstance(own, parts) for own in ast.walk(body[0]))

    return {node.name for node in tree.body if isinstance(node, ast.FunctionDef) and is_echo(node)}


class Finder:
    def __init__(self, tree: ast.Module, files_by_word: Counter[str], all_echoes: set[str]) -> None:
        self._tree, self._files_by_word = tree, files_by_word
        imports = [alias for node in tree.body if isinstance(node, ast.ImportFrom) for alias in node.names]
        self._pure = _PURE | echoes(tree) | {own.asname or own.name for own in imports if own.name in all_echoes}
        self._stores = Counter(own.id for own in _names(tree) if not isinstance(own.ctx, ast.Load))
        self._read_outside = {own.id for own in _outside_functions(tree) if isinstance(own.ctx, ast.Load)}
        #: For each name, the line and name of each outermost function that has it.
        self._readers: dict[str, set[tuple[int, str]]] = {}
        for function in _outermost_functions(tree):
            for name in _names(function):
                self._readers.setdefault(name.id, set()).add((function.lineno, function.name))

    def find(self) -> Iterator[tuple[ast.stmt, str, ast.expr, set[tuple[int, str]]]]:
        """For each: its statement, the name that it binds, a copy of its expression, and its readers."""
        is_reflective = any(own.id in _REFLECTION for own in _names(self._tree))
        for node in [] if is_reflective else self._tree.body:
            targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
            value = node.value if isinstance(node, (ast.Assign, ast.AnnAssign)) else None
            if value and len(targets) == 1 and isinstance(targets[0], ast.Name):
                name = targets[0].id
                is_private = self._files_by_word[name] == 1 and name not in self._read_outside
                if is_private and name in self._readers and self._stores[name] == 1 and self._is_pure(value):
                    yield node, name, copy.deepcopy(value), self._readers[name]
        for body in [self._tree.body, *(node.body for node in self._tree.body if isinstance(node, ast.ClassDef))]:
            for node in body:
                if isinstance(node, ast.FunctionDef) and _is_plain(node) and (defaults := _defaults(node)):
                    yield node, node.name, defaults, {(node.lineno, node.name)}

    def _is_pure(self, value: ast.expr) -> bool:
        def is_pure(function: ast.expr) -> bool:
            if isinstance(function, ast.Name):
                return function.id in self._pure
            return isinstance(function, ast.Attribute) and function.attr in _PURE_METHODS

        parts = list(ast.walk(value))
        calls = [own.func for own in parts if isinstance(own, ast.Call)]
        return all(map(is_pure, calls)) and not any(isinstance(own, _ACTIVE) for own in parts)


def _is_plain(function: ast.FunctionDef) -> bool:
    """Whether its body is entered as soon as its defaults are read, which a generator's is not."""
    is_generator = any(isinstance(own, (ast.Yield, ast.YieldFrom)) for own in ast.walk(function))
    return not (function.decorator_list or is_generator)


def _defaults(function: ast.FunctionDef) -> ast.expr | None:
    """A pair of its positional and its keyword defaults, if it has any and all are literals."""
    arguments = function.args
    named = {own.arg: value for own, value in zip(arguments.kwonlyargs, arguments.kw_defaults) if value}
    values = [*arguments.defaults, *named.values()]
    if not values or any(isinstance(own, (ast.Name, *_ACTIVE)) for value in values for own in ast.walk(value)):
        return None
    keywords = ast.Dict([ast.Constant(name) for name in named], list(named.values()))
    return copy.deepcopy(ast.Tuple([ast.Tuple(arguments.defaults, ast.Load()), keywords], ast.Load()))


def _names(node: ast.AST) -> Iterator[ast.Name]:
    return (own for own in ast.walk(node) if isinstance(own, ast.Name))


def _outermost_functions(node: ast.AST) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _FUNCTIONS):
            yield child
        else:
            yield from _outermost_functions(child)


def _outside_functions(node: ast.AST) -> Iterator[ast.Name]:
    """The names that are not in the body of a function."""
    if isinstance(node, ast.Name):
        yield node
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, _FUNCTIONS) and child in node.body):
            yield from _outside_functions(child)
