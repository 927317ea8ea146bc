"""Ready-made values for hints that give no way to make one: functions by their signature, and a library's classes."""

from __future__ import annotations

import contextlib
from typing import Any

from .naming import import_path

_URL = "('https://example.com/a/b?c=1')"
#: By a class's name, the arguments that make some of its objects.
_ARGUMENTS = {
    "IPv4Address": ["('192.0.2.1')", "('10.0.0.7')"],
    "IPv6Address": ["('2001:db8::1')"],
    "IPv4Network": ["('192.0.2.0/24')", "('10.0.0.0/8')"],
    "IPv6Network": ["('2001:db8::/32')"],
    "StringIO": ["('a,b\\n1,2\\n')"],
    "BytesIO": ["(b'ab\\n12\\n')"],
    "PurePath": ["('a/b.txt')"],
    "PurePosixPath": ["('a/b.txt')", "('/a')"],
    "SecretStr": ["('text')"],
    "Timestamp": ["('2024-03-10 12:00')"],
    "Timedelta": ["(hours=36)"],
    "URL": [_URL],
    "Url": [_URL],
    "AnyUrl": [_URL],
    "HttpUrl": [_URL],
    "AnyHttpUrl": [_URL],
    "Version": ["('1.2.3')", "('2.0')"],
    "slice": ["(1, 3)", "(None, None, -1)", "(2, None)"],
    "range": ["(5)", "(2, 9, 3)"],
}
#: Whole types, for classes whose objects come from elsewhere.
_TYPES = {
    "EmailStr": r"str(pattern='[a-z]{1,8}@[a-z]{2,6}\\.(com|org)')",
    "Pattern": "Like[re.compile('a+'), re.compile('[0-9]+')]",
    "Logger": "Literal[logging.getLogger('covary')]",
    "tzinfo": "Literal[datetime.timezone.utc, zoneinfo.ZoneInfo('Europe/Berlin')]",
    "TextIO": "Like[io.StringIO('a,b\\n1,2\\n')]",
    "IO": "Like[io.StringIO('a,b\\n1,2\\n')]",
    "BinaryIO": "Like[io.BytesIO(b'ab\\n12\\n')]",
    "PathLike": "pathlib.Path",
    "User": "Like[django.contrib.auth.models.User.objects.create(username='user1')]",
    "HttpRequest": "Literal[django.test.RequestFactory().get('/')]",
}
#: By the type of a function's result, expressions that give one from a first argument `a` and a last one `z`.
_BODIES = {
    "bool": ["bool(a)", "repr(a) <= repr(z)", "len(repr(a)) % 2 == 0", "True"],
    "int": ["len(repr(a))", "1"],
    "float": ["len(repr(a)) / 2", "1.0"],
    "str": ["str(a)", "repr(z).upper()"],
    "None": ["None"],
}
_CONSTANTS = {"bool": ["True", "False"], "int": ["0", "7"], "float": ["0.0", "1.5"], "str": ["'a'"], "None": ["None"]}


def specimens(cls: Any) -> str | None:
    name, path = getattr(cls, "__name__", ""), import_path(cls, shortest=True)
    is_meant = name not in ("User", "HttpRequest") or (path or "").startswith("django.")
    if name in _TYPES and is_meant:
        return _TYPES[name]
    if path and name in _ARGUMENTS:
        return f"Like[{', '.join(path + own for own in _ARGUMENTS[name])}]"
    with contextlib.suppress(Exception):
        if path and type(cls()) is cls:
            return f"Literal[{path}()]"
    return None


def functions(params: list[str] | None, result: str) -> str:
    """`params` has the type of each parameter, or is None where they may be any."""
    if not params:
        header = "lambda" if params == [] else "lambda *args, **kwargs"
        bodies = _CONSTANTS.get(result, ["0", "[]"] if params == [] else ["args", "len(args)"])
        return f"Literal[{', '.join(f'{header}: {body}' for body in bodies)}]"
    names = "abcdefgh"[: len(params)]
    listed = ", ".join(names)
    bodies = [body.replace("(z)", f"({names[-1]})") for body in _BODIES.get(result, [])]
    if result in ("int", "float") and all(own in (result, "int") for own in params):
        bodies = [" + ".join(names) if len(names) > 1 else "2 * a + 1", "-a", f"max({', '.join(names)}, 0)"]
    elif result not in _BODIES:
        same = [name for name, own in zip(names, params) if own == result or result == "Any"]
        bodies = [
            *(same or "a"),
            *([f"({', '.join(names)})" if len(names) > 1 else "repr(a)"] if result == "Any" else []),
        ]
    return f"Literal[{', '.join(f'lambda {listed}: {body}' for body in bodies)}]"
