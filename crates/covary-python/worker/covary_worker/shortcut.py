"""Runs an ordinary pytest test without the hooks and reports round it, which cost more than most tests do."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import os
import sys
import threading
import warnings
from typing import Any

from .framework import Doubtful

#: The releases whose inner workings this relies on.
_VERSIONS = ("7", "8", "9")
_HOOKS = ("runtest_protocol", "runtest_setup", "runtest_call", "runtest_teardown", "runtest_makereport", "pyfunc_call")
#: Plugins that leave a test alone unless it asks for them by a mark or a fixture.
_INERT = ("_pytest", "pytest_cov", "xdist", "pytest_benchmark", "pytest_asyncio", "anyio", "_hypothesis_pytestplugin")
#: Fixtures that work only with pytest's hooks.
_NEED_HOOKS = frozenset(
    ("caplog", "capsys", "capfd", "capsysbinary", "capfdbinary", "capteesys", "subtests", "tmp_path")
)


class Shortcut:
    def __init__(self, pytest: Any, session: Any, own_plugin: object) -> None:
        self.pytest, self.session = pytest, session
        self._context: contextlib.ExitStack | None = None
        self._stray: BaseException | None = None
        self._passing = (pytest.skip.Exception, pytest.xfail.Exception, importlib.import_module("unittest").SkipTest)
        hooks = [impl for name in _HOOKS for impl in getattr(session.config.hook, f"pytest_{name}").get_hookimpls()]
        homes = {impl.function.__module__.partition(".")[0] for impl in hooks if impl.plugin is not own_plugin}
        usable = pytest.__version__.partition(".")[0] in _VERSIONS and homes <= set(_INERT)
        #: For each test that suits, whether it has fixtures.
        self._has_fixtures = {
            id(item): _has_fixtures(item) for item in session.items if usable and self._is_plain(item)
        }
        if self._has_fixtures:
            self._enter(session.items[0])

    def _is_plain(self, item: Any) -> bool:
        return (
            type(item) is self.pytest.Function
            and all(mark.name == "parametrize" for mark in item.iter_markers())
            and not inspect.iscoroutinefunction(item.obj)
            and not hasattr(item.obj, "hypothesis")
            and _NEED_HOOKS.isdisjoint(item.fixturenames)
        )

    def suits(self, item: Any) -> bool:
        return id(item) in self._has_fixtures

    def _enter(self, item: Any) -> None:
        self._context = context = contextlib.ExitStack()
        catch = importlib.import_module("_pytest.warnings").catch_warnings_for_item
        context.enter_context(catch(config=item.config, ihook=item.ihook, when="runtest", item=None))
        for module, name in ((sys, "unraisablehook"), (threading, "excepthook")):
            context.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, self._note_stray)

    def _note_stray(self, report: Any) -> None:
        self._stray = Doubtful(f"nothing could catch {report.exc_value!r}")

    def leave(self) -> None:
        if self._context:
            self._context.close()
            self._context = None

    def run(self, item: Any, next_item: Any) -> BaseException | None:
        if self._context is None:
            self._enter(item)
        os.environ["PYTEST_CURRENT_TEST"] = item.nodeid.replace("\0", "") + " (call)"
        state, self._stray = self.session._setupstate, None
        error: BaseException | None = None
        has_fixtures = self._has_fixtures[id(item)]
        # What a test does to the filters of warnings ends with it.
        own_filters = warnings.catch_warnings()
        own_filters.__enter__()
        try:
            if has_fixtures:
                if not item._request:
                    item._initrequest()
                state.setup(item)
            values = item.funcargs if has_fixtures else getattr(getattr(item, "callspec", None), "params", {})
            if item.obj(**{name: values[name] for name in item._fixtureinfo.argnames}) is not None:
                error = Doubtful("the test returned a value")
        except self._passing:
            pass
        except BaseException as raised:
            error = raised
        try:
            if state.stack:
                state.teardown_exact(next_item)
        except BaseException as raised:
            error = error or raised
        own_filters.__exit__(None, None, None)
        if has_fixtures:
            item._request, item.funcargs = False, None
        return error or self._stray


def _has_fixtures(item: Any) -> bool:
    """Whether it needs anything but the values that it is parametrised with."""
    definitions = item._fixtureinfo.name2fixturedefs
    functions = (definitions[name][-1].func if name in definitions else None for name in item.fixturenames)
    return any(getattr(function, "__name__", "") != "get_direct_param_fixture_func" for function in functions)
