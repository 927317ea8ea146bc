"""Collects and runs tests with the project's own pytest."""

from __future__ import annotations

import contextlib
import importlib
import io
import sys
from collections.abc import Callable
from typing import Any

from . import pytest_options
from .framework import Host, Test
from .shortcut import Shortcut


class WithPytest:
    """It is its own pytest plugin."""

    def __init__(self, scratch: str, arguments: list[str]) -> None:
        self.pytest = importlib.import_module("pytest")
        self.scratch, self.arguments = scratch, arguments
        self._note: Callable[[object], None] | None = None
        self.host: Host | None = None
        self.session: Any = None
        self.shortcut: Shortcut | None = None
        self.error: BaseException | None = None
        self.failed = False
        self._doctest_names: dict[str, dict[str, Any]] = {}
        self._needed: set[str] | None = None

    def collect(self, host: Host) -> str:
        self.host = host
        first = self.pytest.hookimpl(tryfirst=True)
        for hook in (WithPytest.pytest_runtestloop, WithPytest.pytest_make_collect_report):
            first(hook)
        first(WithPytest.pytest_pycollect_makeitem)
        around = self.pytest.hookimpl(hookwrapper=True)
        for wrapper in ("load_initial_conftests", "cmdline_main", "fixture_setup"):
            around(getattr(WithPytest, f"pytest_{wrapper}"))
        # Formatting a traceback takes far longer than most tests. pytest needs one line of it to skip a module.
        node = importlib.import_module("_pytest.nodes").Node
        usual = node._repr_failure_py
        node._repr_failure_py = lambda own, error, style=None: usual(own, error, style) if style == "line" else ""
        complaints = io.StringIO()
        self._stderr, sys.stderr = sys.stderr, complaints
        status = int(self.pytest.main([*pytest_options.QUIET, *self.arguments], plugins=[self]))
        lines = [line.strip() for line in complaints.getvalue().splitlines() if "error" in line.lower()]
        return f"pytest stopped with exit code {status} before running a test" + "".join(f": {x}" for x in lines[-1:])

    def pytest_cmdline_main(self, config: Any) -> Any:
        pytest_options.override(config.option, self.scratch)
        pytest_options.settle(config, self.scratch)
        yield

    def pytest_fixture_setup(self, fixturedef: Any) -> Any:
        outcome = yield
        note = self._note
        if note and fixturedef.scope != "function" and not outcome.excinfo:
            fixturedef.addfinalizer(lambda: note(outcome.get_result()))

    def before_teardown(self, note: Callable[[object], None]) -> None:
        self._note = note

    def pytest_load_initial_conftests(self, early_config: Any) -> Any:
        pytest_options.override(early_config.known_args_namespace, self.scratch)
        # pytest's own complaints are kept for the user, but the project's code gets a real stream.
        complaints, sys.stderr = sys.stderr, self._stderr
        outcome = yield
        sys.stderr = complaints
        if outcome.excinfo and self.host:
            self.host.not_collected("conftest.py", outcome.excinfo[1])

    def pytest_configure(self) -> None:
        sys.stderr = self._stderr

    def _is_needed(self, name: str) -> bool:
        wanted = self.host.wanted if self.host else None
        if wanted is not None and self._needed is None:
            parts = [group.split("::") for group in wanted]
            self._needed = {"::".join(path[:depth]) for path in parts for depth in range(1, len(path) + 1)}
        return self._needed is None or name in self._needed

    def pytest_make_collect_report(self, collector: Any) -> Any:
        is_file = isinstance(collector, self.pytest.File) and not isinstance(collector, self.pytest.Package)
        if is_file and not self._is_needed(collector.nodeid):
            return importlib.import_module("_pytest.reports").CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_pycollect_makeitem(self, collector: Any, name: str) -> Any:
        return None if self._is_needed(f"{collector.nodeid}::{name}") else []

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        if report.when == "collect" and self.host:
            self.host.not_collected(node.nodeid, call.excinfo.value)
        self.error = self.error or call.excinfo.value

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.failed |= report.failed

    def pytest_runtestloop(self, session: Any) -> None:
        self.session = session
        tests = []
        for item in session.items:
            code = getattr(getattr(item, "function", None), "__code__", None)
            name = getattr(item, "originalname", None) or item.name
            group = item.nodeid[: -len(item.name)] + name if item.nodeid.endswith(item.name) else item.nodeid
            tests.append(Test(item.nodeid, group, code.co_filename if code else "", code.co_name if code else "", item))
        if self.host:
            self.host.collected(tests)

    def prepare(self) -> None:
        self.shortcut = Shortcut(self.pytest, self.session, self)
        reporter = self.session.config.pluginmanager.get_plugin("terminalreporter")
        # Nobody reads its progress, and it stays at hand for the plugins that expect it.
        for hook in ("pytest_runtest_logstart", "pytest_runtest_logreport", "pytest_runtest_logfinish"):
            with contextlib.suppress(Exception):
                getattr(self.session.config.hook, hook)._remove_plugin(reporter)

    def run(self, test: Test, following: Test | None, careful: bool) -> BaseException | None:
        item, next_item = test.item, following.item if following else None
        if following is test:
            next_item = item.parent
        doctest = getattr(item, "dtest", None)
        if doctest is not None:
            # A doctest forgets its names once it has run.
            doctest.globs = dict(self._doctest_names.setdefault(test.name, dict(doctest.globs)))
        if self.shortcut:
            if not careful and self.shortcut.suits(item):
                return self.shortcut.run(item, next_item)
            self.shortcut.leave()
        self.error, self.failed = None, False
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=next_item)
        except BaseException as error:
            return error
        return (self.error or AssertionError("pytest reported a failure")) if self.failed else None

    def finish(self) -> None:
        with contextlib.suppress(BaseException):
            self.session._setupstate.teardown_exact(None)
