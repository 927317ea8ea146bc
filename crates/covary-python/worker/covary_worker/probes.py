"""Puts a probe at each statement and each branch outcome of the project's functions, and reads them call by call."""

from __future__ import annotations

import ast
import builtins
import json
import marshal
import os
import sys
import warnings
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from types import CodeType
from typing import Any

from .encode import Json
from .project import Project, describe

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_RECURSION_LIMIT = 5000
_MAX_TEXT = 100
#: The comparisons in one test whose distance is reported.
_COMPARISONS = 8
_FAR = 1e300


def build(config: Json) -> None:
    """Writes the compiled files, and a report of their probes. None of the project's code runs."""
    sys.setrecursionlimit(_RECURSION_LIMIT)
    warnings.simplefilter("ignore")
    probes: list[Json] = []
    failed = {}
    for number, path in enumerate(config["files"]):
        full, before = os.path.join(config["folder"], path), len(probes)
        try:
            with open(full, "rb") as source:
                text = decode_source(source.read())
            tree = ast.parse(text)
            _Weaver(number, text, probes).enter(tree, "")
            code = compile(ast.fix_missing_locations(tree), full, "exec", dont_inherit=True)
            with open(os.path.join(config["output"], str(number)), "wb") as output:
                marshal.dump(code, output)
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            failed[number] = describe(error)
            del probes[before:]
    with open(os.path.join(config["output"], "report.json"), "w", encoding="ascii") as report:
        json.dump({"probes": probes, "failed": failed}, report)


class _Weaver:
    def __init__(self, file: int, text: str, probes: list[Json]) -> None:
        self.file, self.lines, self.probes = file, text.split("\n"), probes
        #: The outermost function, by its dotted name within the file.
        self.function = ""

    def enter(self, node: ast.AST, prefix: str) -> None:
        """Looks for functions. Code outside them runs at import, whatever the input."""
        for child in ast.iter_child_nodes(node):
            if isinstance(child, _FUNCTIONS):
                self.function = prefix + _name_of(child)
                child.body = self.block(child.body)
            elif not isinstance(child, ast.expr):
                self.enter(child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix)

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        woven: list[ast.stmt] = []
        for statement in statements:
            if not _does_nothing(statement):
                woven.append(self.mark(statement, None))
            self.statement(statement)
            woven.append(statement)
        return woven

    def statement(self, node: Any) -> None:
        if isinstance(node, (ast.For, ast.AsyncFor)):
            turn, end = self.mark(node, "takes an item"), self.mark(node, "runs out")
            self.within(node)
            node.body.insert(0, turn)
            node.orelse.insert(0, end)
        elif type(node).__name__ == "Match":
            marks = [self.mark(case.pattern, "matches") for case in node.cases]
            last = node.cases[-1]
            is_total = last.guard is None and type(last.pattern).__name__ == "MatchAs" and not last.pattern.pattern
            self.within(node)
            for case, mark in zip(node.cases, marks):
                case.body.insert(0, mark)
            if not is_total:
                rest: Any = ast.parse("match 0:\n case _: pass").body[0]
                for part in ast.walk(rest):
                    ast.copy_location(part, node)
                rest.cases[0].body = [self.mark(node, "matches no case")]
                node.cases += rest.cases
        else:
            self.within(node)

    def within(self, node: Any) -> None:
        for name, child in ast.iter_fields(node):
            if name in ("annotation", "returns"):
                continue
            if name == "test" and not isinstance(node, ast.Assert):
                node.test = self.test(child)
            elif name == "ifs":
                node.ifs = [self.test(test) for test in child]
            elif isinstance(child, list) and child and isinstance(child[0], ast.stmt):
                setattr(node, name, self.block(child))
            else:
                for item in child if isinstance(child, list) else [child]:
                    if isinstance(item, ast.AST):
                        self.within(item)

    def test(self, node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Constant):
            return node
        first = len(self.probes)
        yes, no = (ast.BoolOp(ast.Or(), [self.hit(node, f"is {side}"), ast.Constant(side)]) for side in (True, False))
        comparisons = [part for part in ast.walk(node) if isinstance(part, ast.Compare)]
        self.within(node)
        for number, comparison in enumerate(comparisons[:_COMPARISONS]):
            if not isinstance(comparison.ops[0], (ast.Is, ast.IsNot, ast.In, ast.NotIn)):
                key = ast.Constant(first * _COMPARISONS + number)
                comparison.left = _call("left", key, comparison.left)
                comparison.comparators[0] = _call("right", key, comparison.comparators[0])
        return ast.copy_location(ast.IfExp(node, yes, no), node)

    def mark(self, node: Any, outcome: str | None) -> ast.stmt:
        return ast.copy_location(ast.Expr(self.hit(node, outcome)), node)

    def hit(self, node: Any, outcome: str | None) -> ast.expr:
        line = self.lines[min(node.lineno, len(self.lines)) - 1].encode()
        text = line[node.col_offset : node.end_col_offset if node.end_lineno == node.lineno else None]
        self.probes.append(
            [self.file, self.function, node.lineno, text.decode(errors="ignore").strip()[:_MAX_TEXT], outcome]
        )
        return _call("probe", ast.Constant(len(self.probes) - 1))


def _name_of(function: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    """A nameless function that is registered with another counts as part of that."""
    for decorator in function.decorator_list:
        method = decorator.func if isinstance(decorator, ast.Call) else decorator
        if function.name == "_" and isinstance(method, ast.Attribute) and isinstance(method.value, ast.Name):
            return method.value.id
    return function.name


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(f"__covary_{name}__", ast.Load()), list(arguments), [])


def _does_nothing(node: ast.stmt) -> bool:
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_declaration = isinstance(node, ast.AnnAssign) and node.value is None
    return is_text or is_declaration or isinstance(node, (ast.Global, ast.Nonlocal))


class Probing:
    """Has the project imported with its probes."""

    def __init__(self, project: Project, compiled: list[Json]) -> None:
        self._project = project
        self._compiled = {os.path.realpath(project.prefix + path): place for path, place in compiled}
        self._hits: set[int] = set()
        self._lefts: dict[int, Any] = {}
        self._distances: dict[int, float] = {}
        self._caches: list[Any] = []
        self._modules = 0
        self._seen: Json = {}

    def install(self) -> None:
        vars(builtins).update(__covary_probe__=self._hits.add, __covary_left__=self._left, __covary_right__=self._right)
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            place = self._compiled.get(self._project.own_file(loader.path))
            if place is None:
                return usual(loader, fullname)
            with open(place, "rb") as file:
                code: CodeType = marshal.loads(file.read())
            return code

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010

    def _left(self, key: int, value: Any) -> Any:
        self._lefts[key] = value if type(value) in (int, float) else None
        return value

    def _right(self, key: int, value: Any) -> Any:
        left = self._lefts.get(key)
        if left is not None and type(value) in (int, float) and abs(left) < _FAR and abs(value) < _FAR:
            self._distances[key] = min(float(abs(left - value)), self._distances.get(key, _FAR))
        return value

    def begin(self) -> None:
        """Forgets what earlier calls reached, and what `functools` has cached for them."""
        if self._modules != len(sys.modules):
            self._modules, self._caches = len(sys.modules), self._find_caches()
        for cache in self._caches:
            cache.cache_clear()
        self._hits.clear()
        self._distances.clear()

    def _find_caches(self) -> list[Any]:
        spaces = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
        own = [space for space in spaces if self._project.own_file(str(space.get("__file__") or "<"))]
        things = [thing for space in own for thing in space.values()]
        things += [member for cls in things if issubclass(type(cls), type) for member in vars(cls).values()]
        things += [thing.__func__ for thing in things if type(thing) in (staticmethod, classmethod)]
        things += [thing.fget for thing in things if type(thing) is property]
        return [thing for thing in things if type(thing).__name__ == "_lru_cache_wrapper"]

    def end(self) -> None:
        """Writing the result may run more of the project's code, which is no part of the call."""
        distances = [[key // _COMPARISONS, key, distance] for key, distance in self._distances.items()]
        self._seen = {"sites": sorted(self._hits), "distances": distances}

    def report(self, answer: Json) -> Json:
        seen, self._seen = self._seen, {}
        return {"traced": answer, "steps": 0, **seen}
