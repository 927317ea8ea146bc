"""Puts a mutant of a table or a default in place once the tests are collected, as importing it would have."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, NamedTuple


class _Binding(NamedTuple):
    #: The names of a module, or the function whose defaults these are.
    home: Any
    name: str
    compute: Callable[[], Any]
    readers: tuple[int, ...]

    def get(self) -> Any:
        if isinstance(self.home, FunctionType):
            return self.home.__defaults__ or (), self.home.__kwdefaults__ or {}
        return self.home[self.name]

    def set(self, value: Any) -> None:
        if isinstance(self.home, FunctionType):
            self.home.__defaults__, self.home.__kwdefaults__ = value[0] or None, value[1] or None
        else:
            self.home[self.name] = value


class Rebinding:
    def __init__(self) -> None:
        #: By site. One that was bound twice, because its module was imported twice, has none.
        self._bindings: dict[int, _Binding | None] = {}
        self._replaced: tuple[_Binding, Any] | None = None
        vars(builtins)["__covary_again__"] = self._note

    def _note(self, sites: tuple[int, ...], readers: tuple[int, ...], name: str, compute: Any, owner: Any) -> None:
        binding = _Binding(owner or compute.__globals__, name, compute, readers)
        self._bindings.update((site, None if site in self._bindings else binding) for site in sites)

    def sites(self, entered: list[int], inspected: set[int]) -> list[int]:
        """Those whose value nothing has read or copied so far, given the units that have run and the ids of
        the functions whose defaults were looked at."""
        bindings = {id(own): own for own in self._bindings.values() if own and not {*own.readers} & {*entered}}
        bindings = {key: own for key, own in bindings.items() if id(own.home) not in inspected}
        untouched = {key for key, own in bindings.items() if _is_untouched(own)}
        return [site for site, own in self._bindings.items() if id(own) in untouched]

    def apply(self, site: int) -> None:
        """The site's mutant is switched on."""
        binding = self._bindings.get(site)
        if binding:
            self._replaced = binding, binding.get()
            binding.set(binding.compute())

    def undo(self) -> None:
        if self._replaced:
            self._replaced[0].set(self._replaced[1])
            self._replaced = None


def _is_untouched(binding: _Binding) -> bool:
    spaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    try:
        value = binding.get()
        is_copied = any(names is not binding.home and names.get(binding.name, names) is value for names in spaces)
        return not is_copied and bool(binding.compute() == value)
    except Exception:
        return False
