"""Imports the project's code from its checkout, whatever else is installed or cached."""

from __future__ import annotations

import importlib
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any


class UnavailableError(Exception):
    """Something that a call needs cannot be had."""


class Project:
    """The folder under study, and the folders that its modules are imported from."""

    def __init__(self, folder: str, roots: list[str], spare_roots: list[str] | None = None) -> None:
        """Helpers are also looked for in `spare_roots`, after all else."""
        self.spare_roots = spare_roots or []
        self.prefix = os.path.join(folder, "")
        self.roots = roots
        self._real: dict[str, str] = {}
        self._owned: dict[type, bool] = {}
        self._defined: dict[str, bool] = {}

    def own_file(self, filename: str) -> str:
        """The real path of a file of the project's, or an empty string for any other."""
        real = self._real.get(filename)
        if real is None:
            real = "" if filename.startswith("<") else os.path.realpath(filename)
            inside = real[len(self.prefix) :] if real.startswith(self.prefix) else "site-packages"
            if "site-packages" in inside or inside.startswith("."):
                real = ""
            self._real[filename] = real
        return real

    def has(self, module: Any) -> bool:
        return bool(self.own_file(getattr(module, "__dict__", {}).get("__file__") or "<"))

    def owns(self, cls: type) -> bool:
        owned = self._owned.get(cls)
        if owned is None:
            filename = getattr(sys.modules.get(cls.__module__), "__file__", None)
            owned = self._owned[cls] = bool(filename and self.own_file(filename))
        return owned

    def activate(self) -> None:
        """Puts the checkout first on the path, and has it compiled from source."""
        sys.path[:0] = self.roots
        # The project may have a module named like one that the worker itself has imported.
        for name in list(sys.modules):
            top = name.partition(".")[0]
            if top not in ("__main__", "covary_worker", "os", "sys", "site") and self._defines(top):
                del sys.modules[name]
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            # Cached bytecode is trusted by size and whole seconds, which a quick edit can leave unchanged.
            if self.own_file(loader.path):
                return loader.source_to_code(loader.get_data(loader.path), loader.path)
            return usual(loader, fullname)

        setattr(SourceFileLoader, "get_code", get_code)  # noqa: B010

    def _defines(self, name: str) -> bool:
        if name not in self._defined:
            forms = (name + ".py", os.path.join(name, "__init__.py"))
            self._defined[name] = any(os.path.isfile(os.path.join(root, form)) for root in self.roots for form in forms)
        return self._defined[name]

    def find(self, path: str) -> Any:
        """The function, class or constant with this dotted path."""
        parts = path.split(".")
        if parts[0] not in sys.modules:
            sys.path += [root for root in self.spare_roots if root not in sys.path]
        module, depth = load(parts[0]), 1
        # A package may hide a submodule behind a function of the same name, so modules are tried first.
        while depth < len(parts) - 1 and hasattr(module, "__path__"):
            name = ".".join(parts[: depth + 1])
            try:
                module, depth = load(name), depth + 1
            except UnavailableError as error:
                if getattr(error.__cause__, "name", None) != name:
                    raise
                break
        found: Any = module
        for part in parts[depth:]:
            if not hasattr(found, part):
                raise UnavailableError(f"{path} does not exist once its module is imported")
            found = getattr(found, part)
        return found


def load(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except BaseException as error:
        raise UnavailableError(f"importing {name} raised {describe_loading(error)}") from error


def describe_loading(error: BaseException) -> str:
    """A missing module is most often a sign of the wrong interpreter."""
    remedy = f" (under {sys.executable}; `--python` names another)" if isinstance(error, ImportError) else ""
    return describe(error) + remedy


def message_of(error: BaseException) -> str:
    """The first line of an error's message, as text that JSON can carry."""
    try:
        text = str(error)
    except Exception:
        text = ""
    lines = text.strip().split("\n")
    # pydantic only counts the faults in its first line, and names the first in the next two.
    if type(error).__name__ == "ValidationError" and " validation error" in lines[0] and len(lines) > 2:
        lines[0] = f"{lines[1]}: {lines[2].strip().partition(' [type=')[0]}"
    return lines[0][:200].encode("utf-8", "backslashreplace").decode()


def describe(error: BaseException) -> str:
    message = message_of(error)
    return f"{type(error).__name__}: {message}" if message else type(error).__name__
