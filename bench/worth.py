"""Whether the first suspects and the relations of packages that nothing was tuned on are worth a maintainer's time."""

from __future__ import annotations

import json
import random
from typing import Any

from calling import run
from support import ROOT, WORK, publish, share, table, unpacked

SUBJECTS = {
    "bidict": "0.24.1",
    "hashids": "1.3.1",
    "humanfriendly": "10.1",
    "jsonpointer": "3.13",
    "nameparser": "3.2.2",
    "natsort": "8.4.0",
    "ordered-set": "4.1.0",
    "semantic_version": "2.10.0",
    "textdistance": "4.6.3",
    "webcolors": "26.12.1",
}
BUDGET = "30s"
FIRST = 5
SAMPLE_SIZE = 40


def question(kind: str, package: str, entry: Any) -> dict[str, Any]:
    """It shows neither rank nor evidence."""
    lines = [line["text"][:300] for line in (entry.get("counterexample") or {}).get("lines", [])]
    shown = {key: entry[key] for key in ("id", "target", "name", "law", "let", "when") if entry.get(key)}
    return {"kind": kind, "package": package, **shown, "lines": lines}


def ask() -> list[Any]:
    suspects, relations = [], []
    for name, version in SUBJECTS.items():
        found = run(unpacked(name, version, name), "discover", "--budget", BUDGET).document
        first = [own for own in found["candidates"] if own.get("rank", FIRST + 1) <= FIRST]
        suspects += [question("suspect", name, own) for own in first]
        relations += [question("relation", name, own) for own in found["relations"]]
    chance = random.Random(0)
    sheet = chance.sample(suspects, len(suspects)) + chance.sample(relations, SAMPLE_SIZE)
    (WORK / "questions.json").write_text(json.dumps(sheet, indent=1, ensure_ascii=False) + "\n")
    return sheet


def score(sheet: list[Any]) -> None:
    labels = json.loads((ROOT / "bench" / "worth.json").read_text())
    if any(own["id"] not in labels for own in sheet):
        print(f"Label the rest of {WORK / 'questions.json'} in bench/worth.json.")

    def row(label: str, entries: list[Any]) -> list[str]:
        verdicts = [labels.get(own["id"]) for own in entries]
        worthy = share(verdicts.count(True), len(entries)) if entries else "0"
        return [label, str(len(entries)), worthy, str(verdicts.count(None))]

    suspects = [own for own in sheet if own["kind"] == "suspect"]
    rows = [row(f"suspects of {name}", [own for own in suspects if own["package"] == name]) for name in SUBJECTS]
    rows += [row("**all suspects**", suspects), row("**relations**", [own for own in sheet if own not in suspects])]
    publish("worth", table(["sample", "size", "worth a maintainer's time", "without a label"], rows))


def main() -> None:
    score(ask())
