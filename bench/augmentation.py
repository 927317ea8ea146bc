"""How fast `augment` goes through a million records, and in how much memory."""

from __future__ import annotations

import csv
import json
import random
import sys
import time
from collections.abc import Iterator

from support import COVARY, fresh, measure, publish, table

RECORDS = 1_000_000
COMMAND = """import json, sys
for line in sys.stdin:
    print(json.dumps({"score": json.loads(line)["income"] // 1000}), flush=True)
"""
LAWS = [
    "score(put(case, 'name', 'x')).score == score(case).score",
    "score(put(case, 'income', case.income + 1000)).score > score(case).score",
    "score(put(case, 'region', recase(case.region, seed))).score == score(case).score",
]


def records() -> Iterator[dict[str, object]]:
    rng = random.Random(0)
    for number in range(RECORDS):
        region = rng.choice(["north", "south", "east", "west"])
        yield {"id": number, "name": f"N{number}", "income": rng.randrange(200_000), "region": region}


def main() -> None:
    folder, rows = fresh("augmentation"), []
    (folder / "score.py").write_text(COMMAND)
    (folder / "covary-relations").mkdir()
    with (folder / "cases.jsonl").open("w") as lines, (folder / "cases.csv").open("w", newline="") as cells:
        writer = csv.DictWriter(cells, list(next(records())))
        writer.writeheader()
        for record in records():
            print(json.dumps(record), file=lines)
            writer.writerow(record)
    for inputs, relations in [("cases.jsonl", 1), ("cases.csv", 1), ("cases.jsonl", len(LAWS))]:
        command = json.dumps([sys.executable, "score.py"])
        (folder / "covary.toml").write_text(
            f'[[target]]\nname = "score"\ncommand = {command}\ninputs = "{inputs}"\nidempotent = true\n'
        )
        laws = "".join(f'[[relation]]\nlaw = "{law}"\n' for law in LAWS[:relations])
        (folder / "covary-relations" / "score.toml").write_text(laws)
        start = time.monotonic()
        run = measure([COVARY, "augment", "--out", "out.jsonl", "--json"], folder)
        seconds = time.monotonic() - start
        if run.code != 0 or any(family["admitted"] != RECORDS for family in run.document["families"]):
            sys.exit(f"augment did not admit every instance:\n{run.errors}")
        figures = [f"{run.document['calls']['score']:,}", f"{seconds:.0f}", f"{RECORDS / seconds:,.0f}"]
        rows.append([inputs, str(relations), *figures, f"{run.megabytes:.0f}"])
    publish("augmentation", table(["inputs", "relations", "calls", "seconds", "records a second", "peak MB"], rows))
