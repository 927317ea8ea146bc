"""Runs the project's test suite under the recorder: with pytest, or with unittest where pytest is absent."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import sys
import unittest
from importlib.util import find_spec
from types import FunctionType

from .encode import Json
from .project import Project, describe
from .record import Recorder

_PYTEST_USAGE_ERROR = 4
_dumps = json.dumps


def run(project: Project, config: Json) -> None:
    with open(config["output"], "w", encoding="ascii", buffering=1) as output:

        def emit(message: Json) -> None:
            output.write(_dumps(message) + "\n")

        recorder = Recorder(project, frozenset(config["sources"]), emit)
        has_pytest = find_spec("pytest") is not None
        project.activate()
        # As `python -m pytest` would, so that tests can import their own helpers.
        sys.path.append(os.getcwd())
        trouble = (
            _pytest(recorder, os.path.dirname(config["output"])) if has_pytest else _unittest(recorder, config["tests"])
        )
        emit({"finished": True, "trouble": trouble})
    # Threads that the tests left running must not keep the process alive.
    os._exit(0)


class _Plugin:
    """Listens only while a test runs, since listening slows everything down."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.listening = contextlib.ExitStack()
        self.tests = 0
        self.trouble = ""

    def pytest_runtest_logstart(self) -> None:
        self.tests += 1
        self.listening.enter_context(self.recorder.listening())

    def pytest_runtest_logfinish(self) -> None:
        self.listening.close()

    def pytest_collectreport(self, report: Json) -> None:
        if report.failed and not self.trouble:
            cause = str(report.longrepr).strip().splitlines()[-1].removeprefix("E").strip()
            self.trouble = f"pytest could not collect {report.nodeid}: {cause}"


def _pytest(recorder: Recorder, scratch: str) -> str:
    pytest = importlib.import_module("pytest")
    basic = ["-q", "--tb=no", "--assert=plain", "--continue-on-collection-errors", "--maxfail=0", "-p", "no:randomly"]
    basic += ["-o", f"cache_dir={scratch}/pytest-cache"]
    # These plugins would write into the checkout, repeat calls without end, or make them in other processes.
    quieting = {
        "pytest_cov": ["--no-cov"],
        "xdist": ["-n0"],
        "pytest_benchmark": ["--benchmark-disable", f"--benchmark-storage={scratch}"],
    }
    extra = [option for plugin, options in quieting.items() if find_spec(plugin) for option in options]
    plugin = _Plugin(recorder)
    for options in (basic + extra, [*basic, *extra, "-o", "addopts="], [*basic, "-o", "addopts="]):
        status = int(pytest.main(options, plugins=[plugin]))
        if status != _PYTEST_USAGE_ERROR:
            break
    if status in (2, 3, _PYTEST_USAGE_ERROR) and not plugin.tests:
        return plugin.trouble or f"pytest stopped with exit code {status} before running a test"
    return plugin.trouble


def _unittest(recorder: Recorder, files: list[str]) -> str:
    trouble = ""
    for file in files:
        folder, parts = os.path.dirname(file), [os.path.basename(file)[:-3]]
        while os.path.isfile(os.path.join(folder, "__init__.py")):
            folder, package = os.path.split(folder)
            parts.insert(0, package)
        sys.path.append(folder)
        try:
            module = importlib.import_module(".".join(parts))
        except BaseException as error:
            trouble = trouble or f"importing {os.path.relpath(file)} raised {describe(error)}"
            continue
        with recorder.listening():
            with contextlib.suppress(BaseException):
                unittest.defaultTestLoader.loadTestsFromModule(module).run(unittest.TestResult())
            for name, test in list(vars(module).items()):
                if name.startswith("test") and isinstance(test, FunctionType) and not test.__code__.co_argcount:
                    with contextlib.suppress(BaseException):
                        test()
    return trouble
