"""What every exported file starts with, so that it tests the checkout and no installed copy of the same code."""

from __future__ import annotations

import os
import sys


class _Checkout:
    """Has the project's modules imported from `roots`, which are relative to this file."""

    def __init__(self, roots: list[str], tested: list[str], others: list[str]) -> None:
        here = os.path.dirname(os.path.realpath(__file__))
        self.roots = [os.path.normpath(os.path.join(here, root)) for root in roots]
        self.tested = tested
        self.others = others
        # A folder of mere scripts goes last, where it hides no library.
        first = [root for root in self.roots if any(self.holds(root, name) for name in tested + others)]
        sys.path[:] = first + sys.path + [root for root in self.roots if root not in first]

    def verify(self) -> None:
        """Raises if one of the modules has been imported from anywhere else."""
        standard = os.path.dirname(os.__file__)
        for name in self.tested + self.others:
            module = sys.modules.get(name)
            file = getattr(module, "__file__", None)
            if not file or getattr(module, "__name__", name) != name:
                continue
            allowed = self.roots if name in self.tested else [*self.roots, standard, f"{standard}/lib-dynload"]
            if not any(self.supplies(root, name, file) for root in allowed):
                raise ImportError(
                    f"these tests are for the `{name}` in {' or '.join(self.roots)}, but it was imported from {file}. "
                    "Install the project with `pip install --editable`, or export again if it or this file has moved"
                )

    @staticmethod
    def holds(root: str, name: str) -> bool:
        stem = os.path.join(root, *name.split("."))
        return os.path.isfile(f"{stem}.py") or os.path.isfile(os.path.join(stem, "__init__.py"))

    @staticmethod
    def supplies(root: str, name: str, file: str) -> bool:
        stem = os.path.join(root, *name.split("."))
        if os.path.abspath(file).startswith((f"{stem}.", stem + os.sep)):
            return True
        sources = (f"{stem}.py", os.path.join(stem, "__init__.py"))
        return os.path.realpath(file) in map(os.path.realpath, sources)
