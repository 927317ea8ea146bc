"""Runs the project's test suite under the recorder: with pytest, or with unittest where pytest is absent."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import sys
import unittest
from importlib.util import find_spec

from . import children
from .encode import Json
from .project import Project, describe
from .record import Recorder
from .with_pytest import USAGE_ERROR, start_pytest
from .with_unittest import import_test_file, plain_tests

_dumps = json.dumps


def run(project: Project, config: Json) -> None:
    signal.signal(signal.SIGHUP, children.end_all)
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
    children.end_children(set())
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
    plugin = _Plugin(recorder)
    status = start_pytest(scratch, [], plugin)
    if status in (2, 3, USAGE_ERROR) and not plugin.tests:
        return plugin.trouble or f"pytest stopped with exit code {status} before running a test"
    return plugin.trouble


def _unittest(recorder: Recorder, files: list[str]) -> str:
    trouble = ""
    for file in files:
        try:
            module = import_test_file(file)
        except BaseException as error:
            trouble = trouble or f"importing {os.path.relpath(file)} raised {describe(error)}"
            continue
        with recorder.listening():
            with contextlib.suppress(BaseException):
                unittest.defaultTestLoader.loadTestsFromModule(module).run(unittest.TestResult())
            for test in plain_tests(module):
                with contextlib.suppress(BaseException):
                    test()
    return trouble
