"""Collects and runs tests with the standard library alone."""

from __future__ import annotations

import copy
import importlib
import os
import sys
import unittest
from collections.abc import Callable, Iterator
from types import FunctionType, ModuleType
from typing import Any

from .framework import Host, Test


def import_test_file(file: str) -> ModuleType:
    folder, parts = os.path.dirname(file), [os.path.basename(file)[:-3]]
    while os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    if folder not in sys.path:
        sys.path.append(folder)
    return importlib.import_module(".".join(parts))


def plain_tests(module: ModuleType) -> Iterator[FunctionType]:
    """The test functions that need no framework."""
    for name, test in list(vars(module).items()):
        if name.startswith("test") and isinstance(test, FunctionType) and not test.__code__.co_argcount:
            yield test


class _Result(unittest.TestResult):
    error: BaseException | None = None

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        self.error = self.error or err[1]

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        return

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.error = AssertionError("it passed, and was expected to fail")


class WithUnittest:
    def __init__(self, files: list[str]) -> None:
        self.files = files
        self.result = _Result()
        self._note: Callable[[object], None] | None = None

    def collect(self, host: Host) -> str:
        tests: list[Test] = []
        for file in self.files:
            name = os.path.relpath(file)
            if host.wanted is not None and not any(group.startswith(name + "::") for group in host.wanted):
                continue
            try:
                module = import_test_file(file)
                cases = list(flatten(unittest.defaultTestLoader.loadTestsFromModule(module)))
            except unittest.SkipTest:
                continue
            except BaseException as error:
                host.not_collected(name, error)
                continue
            cases += map(unittest.FunctionTestCase, plain_tests(module))
            tests += [as_test(case, name, module.__name__) for case in cases]
        host.collected(tests)

    def prepare(self) -> None:
        return

    def run(self, test: Test, following: Test | None, careful: bool) -> BaseException | None:
        # A suite that takes itself for an inner one leaves the fixtures of classes and modules standing.
        self.result.error = None
        vars(self.result)["_testRunEntered"] = True
        unittest.TestSuite([copy.copy(test.item)]).run(self.result)
        if self._note and (following is None or type(following.item) is not type(test.item)):
            self._note(None)
        if following is None:
            self.finish()
        return self.result.error

    def before_teardown(self, note: Callable[[object], None]) -> None:
        self._note = note

    def finish(self) -> None:
        vars(self.result)["_testRunEntered"] = False
        unittest.TestSuite().run(self.result)
        vars(self.result)["_previousTestClass"] = None


def as_test(case: unittest.TestCase, file: str, module: str) -> Test:
    title = f"{file}::{case.id().removeprefix(module + '.').replace('.', '::')}"
    function = getattr(case, "_testFunc", None) or getattr(case, case._testMethodName, None)
    code = getattr(function, "__code__", None)
    return Test(title, title, code.co_filename if code else "", code.co_name if code else "", case)


def flatten(suite: Any) -> Iterator[unittest.TestCase]:
    for member in suite:
        yield from flatten(member) if isinstance(member, unittest.TestSuite) else [member]
