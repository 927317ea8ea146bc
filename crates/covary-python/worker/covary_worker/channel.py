"""Lines of JSON to and from Covary."""

from __future__ import annotations

import json
import os

from .encode import Json

_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_loads = json.JSONDecoder().decode


class Channel:
    def __init__(self) -> None:
        # The channel moves out of the way of code that reads stdin or prints.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDWR)
        for standard in (0, 1, 2):
            os.dup2(nothing, standard)
        self.send({"hello": 1})

    def send(self, message: Json) -> None:
        self._output.write(b"\n" + _dumps(message).encode() + b"\n")
        self._output.flush()

    def receive(self) -> Json:
        line = self._input.readline()
        if not line:
            os._exit(0)
        return _loads(line.decode())
