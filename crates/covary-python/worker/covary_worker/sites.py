"""Says where an error came from, which tells one that the project raises from one that befalls it."""

from __future__ import annotations

from opcode import opmap

from .encode import Json
from .project import Project

_RAISE = opmap["RAISE_VARARGS"]
#: By these the interpreter's own `ValueError` shows an overlooked case, and no argument that it declines.
_SLIPS = ("values to unpack", "is an empty sequence", "argument is empty", "substring not found", "must not be zero")


def classes_of(error: BaseException) -> list[str]:
    own, *ancestors = (cls.__name__ for cls in type(error).__mro__[:-1])
    message = error.args[0] if type(error) is ValueError and error.args else None
    is_slip = type(message) is str and any(sign in message for sign in _SLIPS)
    return [own, "Slip", *ancestors] if is_slip else [own, *ancestors]


def site_of(error: BaseException, project: Project) -> Json:
    # A generator that runs into StopIteration has it replaced, outside of all its frames.
    if type(error) is RuntimeError and type(error.__cause__) is StopIteration and "generator raised" in str(error):
        error = error.__cause__
    entry, place, depth, is_own, is_raised = error.__traceback__, "", 0, False, False
    while entry is not None:
        code = entry.tb_frame.f_code
        file = project.own_file(code.co_filename)
        is_own = bool(file)
        if is_own:
            place, depth = f"{file.removeprefix(project.prefix)}:{entry.tb_lineno}", depth + 1
        if entry.tb_next is None:
            is_raised = code.co_code[entry.tb_lasti] == _RAISE
        entry = entry.tb_next
    # Deep inside, a bare `assert` states what cannot happen, and is no check of the arguments.
    is_invariant = type(error) is AssertionError and not error.args and depth > 1
    if project.owns(type(error)) or (is_raised and is_own and not is_invariant):
        raiser = "project"
    else:
        raiser = "library" if (is_raised and not is_own) or not place else "operation"
    return {"place": place, "raiser": raiser, "in_handler": error.__context__ is not None}
