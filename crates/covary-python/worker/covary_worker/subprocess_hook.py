"""Carries the instrumented code into the Python processes that tests start."""

from __future__ import annotations

import os
import sys

from .flags import Instrumented, MutantFlags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HOOK = """\
import sys
sys.path.insert(0, {worker!a})
from covary_worker import subprocess_hook
del sys.path[0]
subprocess_hook.join({folder!a}, {flags!a}, {files!a}, __name__ == "sitecustomize")
"""
_LAUNCH = "__import__('sys').modules['covary_worker.subprocess_hook'].launch()"
_instrumented = Instrumented({})


def invite(folder: str, flags: tuple[int, int, str], instrumented: Instrumented, roots: list[str]) -> None:
    """Writes a start-up hook into `folder`, and keeps it on the path of every program that is started."""
    import inspect
    import runpy
    import subprocess

    worker = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    os.mkdir(folder)
    hook_file = os.path.join(folder, "sitecustomize.py")
    with open(hook_file, "w", encoding="ascii") as hook:
        hook.write(_HOOK.format(worker=worker, folder=folder, flags=flags, files=instrumented.files))

    def extended(path: str) -> str:
        entries = [entry for entry in path.split(os.pathsep) if entry]
        return path if entries[:1] == [folder] else os.pathsep.join([folder, *roots, *entries])

    os.environ["PYTHONPATH"] = extended(os.environ.get("PYTHONPATH", ""))
    execute = vars(subprocess.Popen)["_execute_child"]
    place = list(inspect.signature(execute).parameters).index("env")

    def execute_child(*args: Any) -> None:
        env = {os.fsdecode(name): value for name, value in (os.environ if args[place] is None else args[place]).items()}
        env["PYTHONPATH"] = extended(os.fsdecode(env.get("PYTHONPATH", "")))
        execute(args[0], _hooked(args[1], hook_file), *args[2:place], env, *args[place + 1 :])

    def compile_file(source: Any, path: str, *rest: Any) -> Any:
        return instrumented.code_for(path) or compile(source, path, *rest)

    setattr(subprocess.Popen, "_execute_child", execute_child)  # noqa: B010
    vars(runpy)["compile"] = compile_file


def _hooked(command: Any, hook_file: str) -> Any:
    """A Python that is told to ignore its environment or its site gets the hook on its command line instead."""
    if not isinstance(command, (list, tuple)) or not command:
        return command
    words = [os.fsdecode(word) for word in command]
    place, letters = 1, ""
    while place < len(words) and words[place].startswith("-") and words[place][1:2] not in ("", "-", "c", "m"):
        letters += "" if words[place][1] in "WX" else words[place]
        place += 2 if words[place] in ("-W", "-X") else 1
    program = words[place] if place < len(words) else "-"
    is_plain = (program in ("-c", "-m") or not program.startswith("-")) and not set(letters) & set("cm")
    if not (os.path.basename(words[0]).startswith("python") and set(letters) & set("IES") and is_plain):
        return command
    start = f"with open({hook_file!a}) as _: exec(_.read(), {{}})\n{_LAUNCH}"
    return [*words[:place], "-B", "-c", start, *words[place:]]


def join(folder: str, flags: tuple[int, int, str], files: dict[str, str], is_site_hook: bool) -> None:
    """Runs as a started Python comes up."""
    global _instrumented
    sys.dont_write_bytecode = True
    _instrumented = Instrumented(files)
    _instrumented.install()
    MutantFlags(*flags).follow()
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    if not is_site_hook:
        return
    if os.path.realpath(getattr(sys, "argv", [""])[0]) in files:
        # The interpreter reads a script by itself, so it is started again with the script as an argument.
        options = getattr(sys, "orig_argv", [])[1 : -len(sys.argv)]
        os.execv(sys.executable, [sys.executable, *options, "-c", _LAUNCH, *sys.argv])
    # The hook that this one has hidden still gets its turn.
    own = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = own


def launch() -> None:
    """Runs the program that follows on the command line, as the interpreter would have."""
    del sys.argv[0]
    program, names = sys.argv[0], vars(sys.modules["__main__"])
    has_own_folder = sys.path[:1] == [""]
    if program == "-c":
        exec(compile(sys.argv.pop(1), "<string>", "exec", dont_inherit=True), names)
    elif program == "-m":
        del sys.argv[0]
        __import__("runpy").run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    elif os.path.isfile(program) and program.endswith(".py"):
        sys.path[:has_own_folder] = [os.path.dirname(os.path.realpath(program))] * has_own_folder
        names["__file__"] = path = os.path.abspath(program)
        with open(path, "rb") as source:
            code = _instrumented.code_for(path) or compile(source.read(), path, "exec", dont_inherit=True)
        exec(code, names)
    else:
        del sys.path[:has_own_folder]
        __import__("runpy").run_path(program, run_name="__main__")
