"""Stops a call that reaches outside its worker, and says what it tried.

The kernel enforces much the same where it can, but it only answers "not permitted".
"""

from __future__ import annotations

import os
import sys
from typing import Any

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_UNIX_SOCKET = 1

# For each event: what it does, and which of its arguments are paths that it changes.
FILE_EVENTS = {
    "open": ("write to", (0,)),
    "os.remove": ("delete", (0,)),
    "os.rmdir": ("delete", (0,)),
    "shutil.rmtree": ("delete", (0,)),
    "os.mkdir": ("create", (0,)),
    "os.link": ("link", (0, 1)),
    "os.symlink": ("create", (1,)),
    "os.rename": ("move", (0, 1)),
    "os.truncate": ("truncate", (0,)),
}
_OTHER_EVENTS = {
    **dict.fromkeys(("os.chmod", "os.chown", "os.utime", "os.setxattr"), "change a file's attributes"),
    **dict.fromkeys(("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn"), "start a program"),
    **dict.fromkeys(("os.fork", "os.forkpty"), "start a process"),
    **dict.fromkeys(("os.kill", "os.killpg"), "signal a process"),
    **dict.fromkeys(("socket.__new__", "socket.connect", "socket.bind", "socket.sendto"), "use the network"),
    **dict.fromkeys(("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"), "use the network"),
    "webbrowser.open": "open a browser",
}
_WATCHED = frozenset(FILE_EVENTS) | frozenset(_OTHER_EVENTS)


class Guard:
    def __init__(self) -> None:
        self.scratch = os.path.join(os.path.realpath(os.getcwd()), "")
        self.active = False
        #: What was last attempted. It stays set even if the code catches the error.
        self.attempt = ""

    def install(self) -> None:
        def hook(event: str, args: tuple[Any, ...]) -> None:
            if event in _WATCHED and self.active:
                attempt = self._judge(event, args)
                if attempt:
                    self.attempt = attempt
                    raise PermissionError(f"Covary does not let this code {attempt}")

        self.active = True
        sys.addaudithook(hook)

    def _judge(self, event: str, args: tuple[Any, ...]) -> str:
        if event == "socket.__new__" and args[1] == _UNIX_SOCKET:
            return ""
        if event in _OTHER_EVENTS:
            return _OTHER_EVENTS[event]
        if event == "open" and not args[2] & WRITING:
            return ""
        action, places = FILE_EVENTS[event]
        for place in places:
            if args[place] is not None and not isinstance(args[place], int):
                path = os.path.realpath(os.fsdecode(args[place]))
                harmless = path == os.devnull or (event == "os.mkdir" and os.path.isdir(path))
                if not harmless and not os.path.join(path, "").startswith(self.scratch):
                    return f"{action} {path!r}"
        return ""


def spare_waiting() -> None:
    """Only an object that an earlier call left behind can hold a database's lock, and it will never let go."""
    module: Any = sys.modules.get("sqlite3")
    usual = getattr(module, "connect", None)
    if usual and not hasattr(usual, "never_waits"):

        def connect(*args: Any, **keywords: Any) -> Any:
            return usual(*args, **({**keywords, "timeout": 0} if len(args) < 2 else keywords))

        vars(connect)["never_waits"] = True
        module.connect = connect
