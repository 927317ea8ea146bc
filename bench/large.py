"""A large project, by the clock: how soon a finding shows, and how long the whole of it takes."""

from __future__ import annotations

import subprocess
import time
from pathlib import Path

from support import COVARY, LARGE, TEST_TOOLS, covary, environment, publish, subject, table


def first_finding(name: str) -> float:
    command: list[str | Path] = [COVARY, "run", "--python", environment("subjects", TEST_TOOLS)]
    folder, start = subject(name), time.monotonic()
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        is_found = any(line.startswith("found ") for line in process.stderr or [])
        seconds = time.monotonic() - start
        process.terminate()
    return seconds if is_found else float("inf")


def main() -> None:
    (name,) = LARGE
    rows = []
    for command in ("run", "discover --budget none"):
        folder, start = subject(name), time.monotonic()
        run = covary(folder, *command.split())
        seconds, found = time.monotonic() - start, run.document
        suspects = sum(entry["status"] == "suspect" for entry in found["candidates"])
        counts = [len(found["targets"]), sum(own["callable"] for own in found["targets"]), len(found["relations"])]
        rows.append([f"`{command}`", f"{seconds:.0f}", f"{run.megabytes:.0f}", *map(str, [*counts, suspects])])
    header = ["command", "seconds", "peak MB", "targets done", "callable", "relations", "suspects"]
    publish("large", f"{table(header, rows)}\n\nThe first finding shows after {first_finding(name):.0f} seconds.")
