"""Crates that Covary was not written for: what it can call and mutate, and which of their real bugs it shows."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from rust import agreeing, crate
from support import COVARY, ROOT, WORK, measure, publish, share, table

FRESH = {
    "roman": "0.2.2",
    "geohash": "0.13.2",
    "bytesize": "2.9.0",
    "thiserror": "2.0.27",
    "ordered-float": "5.5.1",
    "data-encoding": "2.12.0",
    "unicode-width": "0.2.3",
    "rangemap": "1.10.0",
    "textwrap": "0.16.4",
    "indexmap": "2.15.0",
}
#: Mutants are drawn by `--shard`, so that a large crate takes no longer than a small one.
SHARDS = [20, 6, 1]
SAMPLE_SIZE = 20


def covary(folder: Path, *arguments: str | Path) -> Any:
    run = measure([COVARY, *arguments, "--json"], folder)
    if not run.output:
        print(f"{folder}: {run.errors}")
    return run.document if run.output else {"errors": run.errors}


def fresh_row(name: str, version: str) -> list[str]:
    folder = crate(name, version)
    public = [own for own in covary(folder, "scan").get("targets", []) if own["public"]]
    for shards in SHARDS:
        mutants = covary(folder, "mutate", "--by", "tests", "--shard", f"1/{shards}").get("mutants", [])
        if len(mutants) >= SAMPLE_SIZE:
            break
    size = min(SAMPLE_SIZE, len(mutants))
    same = f"{agreeing(folder, mutants, size)} of {size}" if mutants else ""
    called = share(sum(own["callable"] for own in public), len(public)) if public else ""
    row = [f"{name} {version}", str(len(public)), called, str(len(mutants)), same]
    print(row, flush=True)
    return row


def crates() -> None:
    header = ["crate", "public", "callable", "mutants judged", "same verdict"]
    publish("rust-fresh", table(header, [fresh_row(name, version) for name, version in FRESH.items()]))


def on_targets(bug: Any, folder: Path, *arguments: str | Path) -> Any:
    """A target that this release lacks, or that is a macro, is left out."""
    # A macro that has its crate's name would select the whole crate.
    targets = [own for own in bug["targets"] if own != bug["package"]]
    while targets:
        document = covary(folder, *arguments, *(word for target in targets for word in ("--only", target)))
        complaints = document.get("errors", "") + json.dumps(document.get("problems", []))
        lacking = [own for own in targets if re.search(f"`{re.escape(own)}`[^`]*match|match[^`]*`{own}`", complaints)]
        if not lacking:
            return document
        targets.remove(lacking[0])
    return {}


def findings(bug: Any) -> dict[str, list[str]]:
    faulty, fixed = (crate(bug["package"], bug[which], f"{bug['id']}-{which}") for which in ("faulty", "fixed"))
    candidates = on_targets(bug, faulty, "discover").get("candidates", [])
    suspects = [own["counterexample"]["lines"] for own in candidates if own["status"] == "suspect"]
    differences = on_targets(bug, fixed, "diff", faulty).get("differences", [])
    return {
        "suspects": ["; ".join(line["text"] for line in lines) for lines in suspects],
        "differences": [f"{own['call']}: {own['before']} | {own['after']}" for own in differences],
    }


def bugs() -> None:
    """bench/rust_hits.json has, for each bug, how the suspect and the difference start that show it."""
    found = {}
    for bug in map(json.loads, (ROOT / "bench" / "rust_bugs.jsonl").read_text().splitlines()):
        found[bug["id"]] = findings(bug)
        (WORK / "rust_findings.json").write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n")
    score(found)


def score(found: dict[str, dict[str, list[str]]]) -> None:
    labels = json.loads((ROOT / "bench" / "rust_hits.json").read_text())

    def row(kind: str) -> list[str]:
        starts = {name: own[kind] for name, own in labels.items() if kind in own}
        shown = sum(any(text.startswith(start) for text in found[name][kind]) for name, start in starts.items())
        return [kind, f"{shown} of {len(found)}", str(sum(len(own[kind]) for own in found.values()))]

    publish("rust-bugs", table(["by", "bugs shown", "findings in all"], [row("suspects"), row("differences")]))
