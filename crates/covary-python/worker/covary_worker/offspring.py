"""Carries the instrumented code into the Python processes that tests start."""

from __future__ import annotations

import os
import sys

from .board import Board, Instrumented

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HOOK = """\
import sys
sys.path.insert(0, {worker!a})
from covary_worker import offspring
del sys.path[0]
offspring.join({folder!a}, {board!a}, {files!a})
"""
_LAUNCHER = "import sys; sys.modules['covary_worker.offspring'].run_script()"
_instrumented = Instrumented({})


def invite(folder: str, board: tuple[int, int, str], instrumented: Instrumented, roots: list[str]) -> None:
    """Writes a start-up hook into `folder`, and keeps it on the path of every program that is started."""
    import inspect
    import runpy
    import subprocess

    worker = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    os.mkdir(folder)
    with open(os.path.join(folder, "sitecustomize.py"), "w", encoding="ascii") as hook:
        hook.write(_HOOK.format(worker=worker, folder=folder, board=board, files=instrumented.files))

    def extended(path: str) -> str:
        entries = [entry for entry in path.split(os.pathsep) if entry]
        return path if entries[:1] == [folder] else os.pathsep.join([folder, *roots, *entries])

    os.environ["PYTHONPATH"] = extended(os.environ.get("PYTHONPATH", ""))
    execute = vars(subprocess.Popen)["_execute_child"]
    place = list(inspect.signature(execute).parameters).index("env")

    def execute_child(*args: Any) -> None:
        env = {os.fsdecode(name): value for name, value in (os.environ if args[place] is None else args[place]).items()}
        env["PYTHONPATH"] = extended(os.fsdecode(env.get("PYTHONPATH", "")))
        execute(*args[:place], env, *args[place + 1 :])

    def compile_file(source: Any, path: str, *rest: Any) -> Any:
        return instrumented.code_for(path) or compile(source, path, *rest)

    setattr(subprocess.Popen, "_execute_child", execute_child)  # noqa: B010
    vars(runpy)["compile"] = compile_file


def join(folder: str, board: tuple[int, int, str], files: dict[str, str]) -> None:
    """Runs as a started Python comes up."""
    global _instrumented
    sys.dont_write_bytecode = True
    _instrumented = Instrumented(files)
    _instrumented.install()
    Board(*board).follow()
    script = getattr(sys, "argv", [""])[0]
    if os.path.realpath(script) in files:
        # The interpreter reads a script by itself, so it is started again with the script as an argument.
        options = getattr(sys, "orig_argv", [])[1 : -len(sys.argv)]
        os.execv(sys.executable, [sys.executable, *options, "-c", _LAUNCHER, *sys.argv])
    # The hook that this one has hidden still gets its turn.
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    own = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError:
        sys.modules["sitecustomize"] = own


def run_script() -> None:
    del sys.argv[0]
    path = os.path.abspath(sys.argv[0])
    sys.path[0] = os.path.dirname(os.path.realpath(path))
    names = vars(sys.modules["__main__"])
    del names["sys"]
    names["__file__"] = path
    exec(_instrumented.code_for(path) or "", names)
