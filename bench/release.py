"""Whole commands beside those of the first release, and what a later run costs."""

from __future__ import annotations

import shutil
import subprocess
import time
from pathlib import Path

from support import FRESH, ROOT, SUBJECTS, WORK, covary, fresh, publish, subject, table

RELEASE = "b73da1a"


def released() -> Path:
    """Its executable, which is built once."""
    folder = WORK / RELEASE
    program = folder / "target" / "release" / "covary"
    if not program.exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x"], cwd=folder, input=archive, check=True)
        subprocess.run(["cargo", "build", "--release", "--target-dir", "target"], cwd=folder, check=True)
    return program


def example() -> Path:
    return Path(shutil.copytree(ROOT / "examples" / "shop", fresh("example") / "shop"))


def row(label: str, before: tuple[float, int], now: tuple[float, int]) -> list[str]:
    return [label, f"{before[0]:.0f}", f"{now[0]:.0f}", f"{now[0] / before[0]:.2f}", str(before[1]), str(now[1])]


def beside() -> None:
    def cost(folder: Path, command: str, program: Path | None) -> tuple[float, int]:
        run = covary(folder, command, program=program)
        return run.cpu, len(run.document["relations"])

    rows = []
    for label, names in (("the five", SUBJECTS), ("the three fresh ones", list(FRESH))):
        costs = [[cost(subject(name), "discover", program) for program in (released(), None)] for name in names]
        rows += [row(f"`discover`, {name}", *pair) for name, pair in zip(names, costs)]
        sums = [(sum(cpu for cpu, _ in side), sum(count for _, count in side)) for side in zip(*costs)]
        rows.append(row(f"**{label}**", *sums))
    rows.append(row("`run`, examples/shop", cost(example(), "run", released()), cost(example(), "run", None)))
    header = ["command", f"CPU s at {RELEASE}", "CPU s now", "share", "relations then", "relations now"]
    publish("beside", table(header, rows))


def again() -> None:
    rows = []
    edits = [
        ("examples/shop", example(), "shop.py", "def slug("),
        ("inflection", subject("inflection"), "inflection/__init__.py", "def dasherize("),
    ]
    for name, folder, file, function in edits:
        seconds = []
        for step in ("first", "unchanged", "edited"):
            if step == "edited":
                before, _, after = (folder / file).read_text().partition(function)
                (folder / file).write_text(before + function + after.replace("    return ", "    pass\n    return ", 1))
            start = time.monotonic()
            covary(folder, "run")
            seconds.append(time.monotonic() - start)
        rows.append([name, *(f"{own:.1f}" for own in seconds)])
    publish("again", table(["project", "first `run`, s", "unchanged", "after editing a function"], rows))
