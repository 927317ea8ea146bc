"""How many real bugs of published releases discovery shows, when it is told which functions to look at."""

from __future__ import annotations

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from support import COVARY, ROOT, TEST_TOOLS, WORK, Run, environment, measure, publish, table, unpacked

NEEDS = [*TEST_TOOLS, "six", "hypothesis", "whatever", "pyyaml", "click", "wcwidth"]
#: Prints the value of each expression of a paste, as an interpreter does, and then the class of any error.
SHOW = """
import re, sys
sys.displayhook = lambda value: print(re.sub("0x[0-9a-f]{6,}", "", repr(value)))
try:
    exec(compile(sys.argv[1], "<paste>", "single"), {})
except BaseException as error:
    print("raised", type(error).__name__)
"""


@dataclass
class Search:
    suspects: list[Any]
    #: Those whose paste behaves differently in the fixed release.
    hits: list[Any]
    cpu: float


def behaviour(paste: str, folder: Path) -> str:
    root = folder / "src" if (folder / "src").is_dir() else folder
    command: list[str | Path] = [environment("bugs", NEEDS), "-B", "-c", SHOW, paste]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=60, check=False).stdout


def all_bugs() -> list[Any]:
    return [json.loads(line) for line in (ROOT / "bench" / "bugs.jsonl").read_text().splitlines()]


def releases(bug: Any, label: str = "") -> list[Path]:
    """New copies of the faulty one and of the fixed one."""
    return [unpacked(bug["package"], bug[which], f"{bug['id']}-{which}{label}") for which in ("faulty", "fixed")]


def covary_on(bug: Any, folder: Path, *arguments: str | Path) -> Run:
    only = [word for target in bug["targets"] for word in ("--only", target)]
    return measure([COVARY, *arguments, *only, "--json", "--python", environment("bugs", NEEDS)], folder)


def search(bug: Any) -> Search:
    faulty, fixed = releases(bug)
    return judged(covary_on(bug, faulty, "discover"), faulty, fixed)


def judged(run: Run, faulty: Path, fixed: Path) -> Search:
    suspects = [own for own in run.document.get("candidates", []) if own["status"] == "suspect"]
    pastes = [own["counterexample"]["paste"] for own in suspects]
    hits = [own for own, paste in zip(suspects, pastes) if behaviour(paste, faulty) != behaviour(paste, fixed)]
    return Search(suspects, hits, run.cpu)


def main() -> None:
    environment("bugs", NEEDS)
    with ThreadPoolExecutor(2) as pool:
        publish("bugs", scores(list(pool.map(search, all_bugs()))))


def scores(in_order: list[Search]) -> str:
    """A release may mend other faults too, so a hit counts only if bench/hits.json says that it shows this bug."""
    bugs = all_bugs()
    labels = json.loads((ROOT / "bench" / "hits.json").read_text())
    searches = dict(zip((bug["id"] for bug in bugs), in_order))
    read = {
        name: {
            own["counterexample"]["paste"]: labels.get(name, {}).get(own["counterexample"]["paste"])
            for own in found.hits
        }
        for name, found in searches.items()
        if found.hits
    }
    (WORK / "hits.json").write_text(json.dumps(read, indent=1) + "\n")
    if any(label is None for own in read.values() for label in own.values()):
        print(f"Label the rest of {WORK / 'hits.json'} and add it to bench/hits.json.")

    def row(label: str, names: list[str]) -> list[str]:
        own = [searches[name] for name in names]
        shown = sum(any(read.get(name, {}).values()) for name in names)
        counts = [len(names), sum(bool(found.hits) for found in own), shown, sum(len(found.suspects) for found in own)]
        return [label, *map(str, counts), f"{sum(found.cpu for found in own):.0f}"]

    packages = dict.fromkeys(bug["package"] for bug in bugs)
    rows = [row(package, [bug["id"] for bug in bugs if bug["package"] == package]) for package in packages]
    header = ["package", "bugs", "with a hit", "shown", "suspects", "CPU s"]
    return table(header, [*rows, row("**all**", list(searches))])
