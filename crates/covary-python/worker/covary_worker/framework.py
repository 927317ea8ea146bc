"""What a test worker needs of a test framework."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn, Protocol


class Doubtful(Exception):
    """Something that a run which is not careful met, and that the framework may or may not count as a failure."""


class Test(NamedTuple):
    name: str
    #: The cases of one parametrised test share a group.
    group: str
    #: Where its function is, if it has one.
    file: str
    function: str
    item: Any


class Host(Protocol):
    """The test worker, as a framework sees it."""

    #: The groups that need collecting, if not all do.
    wanted: set[str] | None

    def not_collected(self, name: str, error: BaseException) -> None: ...

    def collected(self, tests: list[Test]) -> NoReturn: ...


class Framework(Protocol):
    def collect(self, host: Host) -> str:
        """Ends in `host.collected`, or else says why it could not."""

    def prepare(self) -> None:
        """Does the work that every run of tests would otherwise repeat."""

    def run(self, test: Test, following: Test | None, careful: bool) -> BaseException | None:
        """The test's first error. Unless `careful`, steps that should make no difference may be left out."""

    def before_teardown(self, note: Callable[[object], None]) -> None:
        """From now on, `note` gets each value that several tests share, before that is torn down."""

    def finish(self) -> None:
        """Tears down what tests share."""


def in_order(tests: list[Test], names: list[str]) -> list[Test]:
    """The tests as they were first collected, whatever has shuffled them since, unless a mutant has renamed some."""
    places = {name: place for place, name in enumerate(names)}
    is_known = len(places) == len(names) and all(test.name in places for test in tests)
    return sorted(tests, key=lambda test: places[test.name]) if is_known else tests
