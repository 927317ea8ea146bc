"""The real bugs again, with a model that answers batch files. Run it until no request is left."""

from __future__ import annotations

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bugs import NEEDS, all_bugs, covary_on, judged, releases, scores
from support import WORK, Run, environment, publish, share

HOME = WORK / "with-model"
REQUESTS, RESULTS = HOME / "requests.jsonl", HOME / "results.jsonl"
#: As in Covary's own budgets, which errs on the high side.
BYTES_PER_TOKEN = 3


def kept(bug: Any) -> list[Path]:
    """The releases last from round to round, and so do the replies that they hold."""
    folders = [HOME / bug["id"] / which for which in ("faulty", "fixed")]
    if not folders[1].exists():
        for release, folder in zip(releases(bug, "-model"), folders):
            shutil.copytree(release, folder, symlinks=True, dirs_exist_ok=True)
    return folders


def lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def one_round(bug: Any) -> Run:
    faulty, out = kept(bug)[0], HOME / bug["id"] / "requests.jsonl"
    results: list[str | Path] = ["--batch-in", RESULTS] if RESULTS.exists() else []
    run = covary_on(bug, faulty, "discover", "--model", "any", *results, "--batch-out", out)
    with out.with_name("asked.jsonl").open("a") as asked:
        asked.write(out.read_text() if out.exists() else "")
    return run


def cost() -> str:
    """For each function that was asked about."""
    replies = {own["custom_id"]: own["response"]["body"]["choices"][0]["message"]["content"] for own in lines(RESULTS)}
    asked = [{own["custom_id"]: own for own in lines(path)} for path in HOME.glob("*/asked.jsonl")]
    requests = [own for of_bug in asked for own in of_bug.values()]
    functions = sum("-a3-" in own["custom_id"] for own in requests)
    size = sum(
        len(replies[own["custom_id"]]) + sum(len(part["content"]) for part in own["body"]["messages"])
        for own in requests
    )
    return f"{len(requests) / functions:.1f} requests and {size / BYTES_PER_TOKEN / functions:,.0f} tokens"


def main() -> None:
    environment("bugs", NEEDS)
    bugs = all_bugs()
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(one_round, bugs))
    pending = {own["custom_id"]: own for path in HOME.glob("*/requests.jsonl") for own in lines(path)}
    REQUESTS.write_text("".join(json.dumps(pending[name]) + "\n" for name in sorted(pending)))
    if pending:
        print(f"Add the results of the {len(pending)} requests in {REQUESTS} to {RESULTS}, and run this again.")
        return
    first = [own for run in runs for own in run.document.get("model", {}).get("measures", []) if own["set"] == "a3"]
    laws = sum(own["relations"] for own in first)
    unjudged = laws - sum(round(own["relations"] * (own["ran"] or 0)) for own in first)
    table = scores([judged(run, *kept(bug)) for bug, run in zip(bugs, runs)])
    summary = f"Of {laws} first laws, {share(unjudged, laws)} got no verdict. A function cost {cost()}."
    publish("bugs-with-model", f"{table}\n\n{summary}")
