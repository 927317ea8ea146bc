"""What a failed test has to say, found without formatting a traceback."""

from __future__ import annotations

import linecache
import re
from collections.abc import Callable

from .encode import Json
from .project import describe

_ASSERTIONS = frozenset(("AssertionError", "Failed", "DocTestFailure"))
_STATEMENT_LINES = 8
#: Signs, in a failing statement or its message, that it is about a detail which a sound change may alter.
_BRITTLE = {
    "call_count": r"call_count|\.assert_(called_once|awaited_once)\(|len\([\w.]*(mock_calls|call_args_list)\)"
    r"|to (have been|be) (called|awaited) once",
    "log_line": r"\bcaplog\b|assertLogs|no logs of level|\.getMessage\(|\b(cm|logs?|captured_logs)\.(output|records)\b",
    "message": r"Regex pattern .*did not match|^AssertionError: \".*\" does not match \""
    r"|(==|assertEqual).*{error}|{error}.*==".format(
        error=r"(\bstr\((\w+\.(value|exception)|e|ex|exc|err|error)\)|\.(value|exception)\.(args|message|msg)\b)"
    ),
}


def explain(error: BaseException, is_test_file: Callable[[str], bool]) -> Json:
    while inner := getattr(error, "failures", None) or getattr(error, "exceptions", None):
        if not isinstance(inner, (list, tuple)) or not isinstance(inner[0], BaseException):
            break
        error = inner[0]
    names = [cls.__name__ for cls in type(error).__mro__]
    if "UnexpectedException" in names:
        error = vars(error)["exc_info"][1]
    elif names[0] in ("CollectError", "ConftestImportFailure") and error.__cause__:
        return explain(error.__cause__, is_test_file)
    if _ASSERTIONS.isdisjoint(names):
        return {"kind": "exception", "message": describe(error)}
    if "DocTestFailure" in names:
        return {"kind": "assertion", "message": ">>> " + vars(error)["example"].source.strip()[:200]}
    statement, message = _statement(error, is_test_file), describe(error)
    signs = (kind for kind, sign in _BRITTLE.items() if re.search(sign, statement) or re.search(sign, message))
    shown = statement[:200] if message == "AssertionError" and statement else message
    return {"kind": "assertion", "message": shown, "brittle": next(signs, None)}


def prepare(test_files: set[str]) -> None:
    """Reads the tests' source and compiles the patterns, so that no copy of this process has to."""
    for file in test_files:
        linecache.getlines(file)
    for sign in _BRITTLE.values():
        re.compile(sign)


def _statement(error: BaseException, is_test_file: Callable[[str], bool]) -> str:
    """The innermost statement of the project's that was running."""
    place, entry = None, error.__traceback__
    while entry is not None:
        if is_test_file(entry.tb_frame.f_code.co_filename):
            place = (entry.tb_frame.f_code.co_filename, entry.tb_lineno)
        entry = entry.tb_next
    text = ""
    if place and place[1]:
        for line in range(place[1], place[1] + _STATEMENT_LINES):
            text += linecache.getline(place[0], line).strip() + " "
            if sum(map(text.count, "([{")) <= sum(map(text.count, ")]}")):
                break
    return text.strip()
