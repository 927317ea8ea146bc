"""The dotted paths by which classes and functions are imported."""

from __future__ import annotations

import sys
from typing import Any


def class_path(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


def _at(module: str, name: str) -> Any:
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, part, None)
    return found


def import_path(thing: Any, shortest: bool) -> str | None:
    """A path that leads to this very class or function. The shortest is how a library's users write it."""
    owner = getattr(thing, "__self__", None)
    if isinstance(owner, type) and getattr(owner, getattr(thing, "__name__", ""), None) == thing:
        path = import_path(owner, shortest)
        return path and f"{path}.{thing.__name__}"
    name = getattr(thing, "__qualname__", None) or getattr(thing, "__name__", None)
    module = getattr(thing, "__module__", None) or getattr(getattr(thing, "__objclass__", None), "__module__", None)
    if not isinstance(name, str) or not isinstance(module, str) or module == "__main__":
        return None
    parts = module.split(".")
    homes = [module.lstrip("_"), *(".".join(parts[:end]) for end in range(1, len(parts)))] if shortest else []
    return next((f"{home}.{name}" for home in sorted([*homes, module], key=len) if _at(home, name) is thing), None)


def library_of(cls: type) -> str:
    return str(cls.__module__).partition(".")[0]
