"""How much of strangers' Python can be called, how far the inputs reach, and how many survivors get an assertion."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from support import COVARY, TEST_TOOLS, UNSEEN, USES, Run, environment, measure, publish, share, subject, table

NEEDS = [
    *TEST_TOOLS,
    *("pytest-mock", "hypothesis", "attrs", "babel", "boltons", "face", "pyyaml", "simplejson", "pytz", "pydantic"),
    *("python-dateutil", "pandas", "scipy", "networkx", "bottleneck", "click", "click-log", "humanize", "icalendar"),
    *("parsedatetime", "pyxdg", "urwid", "tabulate", "tomli", "arrow", "prompt_toolkit"),
]
#: Their survivors are counted. The suites of the others take too long on two cores.
MUTATED = ["schema", "python-louvain"]


def run(folder: Path, *arguments: str) -> Run:
    return measure([COVARY, *arguments, "--json", "--python", environment("strangers", NEEDS)], folder)


def counts(targets: list[Any]) -> list[int]:
    """Targets, those that can be called, their statements, and those reached."""
    left_out = ("it has effects", "it is abstract")
    public = [own for own in targets if own["public"] and not (own["reason"] or "").startswith(left_out)]
    reach = [own["statements"] for own in public if "statements" in own]
    called = sum(own["callable"] for own in public)
    return [len(public), called, sum(own["total"] for own in reach), sum(own["reached"] for own in reach)]


def row(name: str, numbers: list[int]) -> list[str]:
    return [name, str(numbers[0]), share(numbers[1], numbers[0]), share(numbers[3], numbers[2])]


def main() -> None:
    header = ["subject", "public targets", "callable", "their statements reached"]
    for mark, subjects in (("calling", UNSEEN), ("calling-uses", USES)):
        found = {name: counts(run(subject(name), "scan").document["targets"]) for name in subjects}
        rows = [row(f"{name} {subjects[name]}", numbers) for name, numbers in found.items()]
        publish(mark, table(header, [*rows, row("**all**", [sum(column) for column in zip(*found.values())])]))


def survivors() -> None:
    rows = []
    for name in MUTATED:
        folder = subject(name)
        called = {own["id"] for own in run(folder, "scan").document["targets"] if own["callable"]}
        mutants = run(folder, "mutate").document["mutants"]
        missed = [own for own in mutants if own["tests"]["status"] in ("survived", "no_coverage")]
        missed = [own for own in missed if own["target"] in called]
        asserted = sum(bool(own.get("distinguishing_input")) for own in missed)
        rows.append([name, str(len(mutants)), str(len(missed)), share(asserted, len(missed))])
    publish("survivors", table(["subject", "mutants", "missed in callable targets", "with an assertion"], rows))
