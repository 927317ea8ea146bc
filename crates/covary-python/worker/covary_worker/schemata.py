"""Compiles each source file once, with all its mutants in it as branches that a flags switches on."""

from __future__ import annotations

import ast
import contextlib
import json
import marshal
import os
import sys
import warnings
from collections import Counter
from importlib.util import decode_source
from typing import Any, TypeVar

from .encode import Json
from .project import describe
from .rebindable import Finder, echoes, words

_Node = TypeVar("_Node", bound=ast.AST)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOPS = (ast.While, ast.For, ast.AsyncFor)
_ORDERS = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}
_LOAD = ast.Load()
_RECURSION_LIMIT = 5000


def build(config: Json) -> None:
    """Writes the compiled files, and a report of the mutants that are not in them."""
    sys.setrecursionlimit(_RECURSION_LIMIT)
    warnings.simplefilter("ignore")
    unviable: dict[int, str] = {}
    missing: dict[int, str] = {}
    built = []
    files_by_word, all_echoes = _survey(config)
    for number, file in enumerate(config["files"]):
        weaver = _Weaver(file["sites"], file["units"], unviable)
        try:
            tree = ast.parse(_read(config, file["path"]))
            if file["sites"]:
                weaver.add_rebinding(Finder(tree, files_by_word, all_echoes))
            code = compile(weaver.weave(tree) if file["source"] else tree, file["path"], "exec", dont_inherit=True)
            with open(os.path.join(config["output"], str(number)), "wb") as output:
                marshal.dump(code, output)
            built.append(number)
            lost, why = list(weaver.sites.values()), "this Python reads its place in the source differently"
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            lost, why = [site["arms"] for site in file["sites"]], f"its file does not compile: {describe(error)}"
        missing.update((mutant, why) for arms in lost for mutant, _ in arms)
    with open(os.path.join(config["output"], "report.json"), "w", encoding="ascii") as report:
        json.dump({"built": built, "unviable": unviable, "missing": missing}, report)


def _read(config: Json, path: str) -> str:
    with open(os.path.join(config["folder"], path), "rb") as source:
        return decode_source(source.read())


def _survey(config: Json) -> tuple[Counter[str], set[str]]:
    """How many of the project's files have each word, and its functions that only hand their arguments back."""
    files_by_word, all_echoes = Counter[str](), set[str]()
    for path in config["all_files"]:
        with contextlib.suppress(SyntaxError, ValueError, OSError):
            text = _read(config, path)
            files_by_word.update(words(text))
            # Parsing every file would take too long.
            if "gettext" in text:
                all_echoes |= echoes(ast.parse(text))
    return files_by_word, all_echoes


class _Weaver:
    def __init__(self, sites: list[Json], units: list[Json], unviable: dict[int, str]) -> None:
        self.sites = {(site["statement"], *site["span"]): site["arms"] for site in sites}
        self.numbers = {(site["statement"], *site["span"]): site["number"] for site in sites}
        self.units = {(line, name): number for line, name, number in units}
        self.unviable = unviable
        #: By the `id` of a statement, one to put after it.
        self._after: dict[int, ast.stmt] = {}

    def add_rebinding(self, finder: Finder) -> None:
        """Call this before `weave`."""
        for statement, name, value, readers in list(finder.find()):
            keys = [_key(node) for node in ast.walk(value) if isinstance(node, ast.expr) and hasattr(node, "lineno")]
            sites = {key: self.sites[key] for key in keys if key in self.sites}
            if not sites or not readers <= self.units.keys():
                continue
            numbers = tuple(self.numbers[key] for key in sites), tuple(self.units[own] for own in readers)
            owner = name if isinstance(statement, _FUNCTIONS) else None
            text = f"__covary_again__({numbers[0]}, {numbers[1]}, {name!r}, lambda: None, {owner})"
            note: Any = ast.parse(text).body[0]
            for node in [*ast.walk(note), *(node for node in ast.walk(value) if not hasattr(node, "lineno"))]:
                _at(node, statement)
            # Weaving uses each site up, and the statement itself still needs them.
            note.value.args[3].body = self.weave(value)
            self.sites.update(sites)
            self._after[id(statement)] = note

    def weave(self, node: Any) -> Any:
        # Before Python 3.12, the parts of an f-string do not know their places.
        if not isinstance(node, ast.JoinedStr):
            for field in node._fields:
                child = getattr(node, field, None)
                if isinstance(child, list):
                    child[:] = [woven for item in child for woven in self._weave_item(item)]
                elif isinstance(child, ast.AST) and child._fields:
                    setattr(node, field, self.weave(child))
        if isinstance(node, _LOOPS):
            tick = _at(ast.Call(_name("tick", node), [], []), node)
            node.body.insert(0, _at(ast.Expr(tick), node))
        elif isinstance(node, _FUNCTIONS) and (node.lineno, node.name) in self.units:
            number = _at(ast.Constant(self.units[node.lineno, node.name]), node)
            slot = _at(ast.Subscript(_name("seen", node), number, ast.Store()), node)
            mark = _at(ast.Assign([slot], _at(ast.Constant(1), node)), node)
            node.body.insert(int(ast.get_docstring(node, clean=False) is not None), mark)
        if isinstance(node, (ast.expr, ast.stmt)):
            key = _key(node)
            if key in self.sites:
                return self._branch(node, self.numbers[key], self.sites.pop(key))
        return node

    def _weave_item(self, item: Any) -> list[Any]:
        if not isinstance(item, ast.AST):
            return [item]
        return [self.weave(item), *([self._after.pop(id(item))] if id(item) in self._after else [])]

    def _branch(self, original: ast.expr | ast.stmt, site: int, arms: list[Json]) -> ast.AST:
        is_statement = isinstance(original, ast.stmt)

        def either(test: ast.expr, then: Any, otherwise: Any) -> Any:
            return _at(
                ast.If(test, [then], [otherwise]) if is_statement else ast.IfExp(test, then, otherwise), original
            )

        number = _at(ast.Constant(site), original)
        is_on = _at(ast.Subscript(_name("on", original), number, _LOAD), original)
        hit = _at(ast.Call(_name("hit", original), [number], []), original)
        test = _at(ast.BoolOp(ast.And(), [is_on, hit]), original)
        choice: Any = None
        for mutant, text in arms:
            try:
                arm = ast.parse(text).body[0] if is_statement else ast.parse(f"({text}\n)", mode="eval").body
            except SyntaxError as error:
                self.unviable[mutant] = describe(error)
                continue
            for part in ast.walk(arm):
                _at(part, original)
            if choice is not None:
                wanted = _at(ast.Constant(mutant), original)
                is_now = _at(ast.Compare(_name("now", original), [ast.Eq()], [wanted]), original)
                arm = either(is_now, arm, choice)
            choice = arm
        return original if choice is None else either(test, choice, _watched(original, is_on, number))


def _watched(original: ast.expr | ast.stmt, is_on: ast.expr, site: ast.expr) -> ast.expr | ast.stmt:
    """A comparison of order shows its operands to the flags while those record."""
    if not isinstance(original, ast.Compare) or len(original.ops) > 1 or type(original.ops[0]) not in _ORDERS:
        return original
    operands = [original.left, *original.comparators]
    # The operands are compiled twice, which must not multiply.
    if any(isinstance(part, ast.Name) and part.id == "__covary_compare__" for part in ast.walk(original)):
        return original
    how = _at(ast.Constant(_ORDERS[type(original.ops[0])]), original)
    call = _at(ast.Call(_name("compare", original), [site, how, *operands], []), original)
    return _at(ast.IfExp(is_on, call, original), original)


def _key(node: ast.expr | ast.stmt) -> tuple[Any, ...]:
    return isinstance(node, ast.stmt), node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def _at(node: _Node, place: ast.expr | ast.stmt) -> _Node:
    if node._attributes:
        vars(node).update(
            lineno=place.lineno, col_offset=place.col_offset, end_lineno=place.lineno, end_col_offset=place.col_offset
        )
    return node


def _name(name: str, place: ast.expr | ast.stmt) -> ast.Name:
    return _at(ast.Name(f"__covary_{name}__", _LOAD), place)
