"""The adequacy study on the five subjects, and the scoring of a large matrix."""

from __future__ import annotations

import json
import random
import shutil
import time
from statistics import mean
from typing import Any

from support import COVARY, ROOT, SUBJECTS, WORK, covary, discovered, fresh, measure, publish, table

PAGE = "adequacy-study.md"
CRITERIA = ["statement", "branch", "i-choice", "i-choice-pair", "io-ctf"]
KS = ["1", "2", "3", "4", "all"]
#: The subjects on which k is chosen. It is validated on the rest.
CHOOSING = ["inflection", "colorsys"]
#: A k is enough if its suites kill this share of what those with all relations do.
ENOUGH = 0.95
PLOTTED = "semver"
REQUIREMENTS, INPUTS, ENTRIES = 10_000, 100_000, 1_000_000


def series(document: Any, criterion: str, k: str | None = None) -> Any:
    """The one for this k, or else for the criterion's default."""
    k = k or next(str(entry["k"]) for entry in document["adequacy"] if entry["criterion"] == criterion)
    return next(one for one in document["study"]["series"] if (one["criterion"], one["k"]) == (criterion, k))


def interval(estimate: Any, scale: int, digits: int) -> str:
    if estimate is None:
        return "-"
    value, low, high = (f"{scale * estimate[end]:+.{digits}f}" for end in ("value", "low", "high"))
    return f"{value} [{low}, {high}]"


def subject_row(name: str, document: Any, seconds: float) -> list[str]:
    scores = [f"{100 * entry['score']:.0f}%" for entry in document["adequacy"]]
    found = document["study"]
    sizes = [str(len(found["mutants"])), str(found["groups"]), f"{100 * found['ceiling']:.0f}%"]
    return [name, *scores, *sizes, f"{seconds:.0f}"]


def effect_row(name: str, one: Any) -> list[str]:
    level = one["complete"]
    kills = [f"{100 * level[key]['value']:.1f}" for key in ("effectiveness", "random_effectiveness")]
    effect = [interval(level["difference"], 100, 1), f"{level['effect_size']:.2f}"]
    correlations = [f"{one[key]['value']:.2f}" if one[key] else "-" for key in ("correlation", "size_correlation")]
    return [name, f"{level['groups']:.0f}", *kills, *effect, *correlations, interval(one["partial_correlation"], 1, 2)]


def k_row(documents: dict[str, Any], criterion: str) -> list[str]:
    def kept(name: str, k: str) -> float:
        own, most = (
            series(documents[name], criterion, key)["complete"]["effectiveness"]["value"] for key in (k, "all")
        )
        return float(own / most)

    def cost(name: str, k: str) -> float:
        own, most = (series(documents[name], criterion, key)["complete"]["groups"] for key in (k, "all"))
        return float(own / most)

    others = [name for name in SUBJECTS if name not in CHOOSING]
    curve = [mean(kept(name, k) for name in CHOOSING) for k in KS]
    chosen = next(k for k, share in zip(KS, curve) if share >= ENOUGH)
    validation = [f"{100 * kept(name, chosen):.0f}%" for name in others]
    groups = f"{100 * mean(cost(name, chosen) for name in others):.0f}%"
    return [criterion, *(f"{100 * share:.0f}%" for share in curve[:-1]), chosen, *validation, groups]


def study() -> None:
    documents, rows = {}, []
    for name in SUBJECTS:
        folder, _ = discovered(name)
        start = time.monotonic()
        documents[name] = covary(folder, "adequacy", "--study").document
        rows.append(subject_row(name, documents[name], time.monotonic() - start))
        (WORK / f"study-{name}.json").write_text(json.dumps(documents[name]["study"]))
        if name == PLOTTED:
            shutil.copy(folder / ".covary" / "study" / "statement.svg", ROOT / "docs" / "adequacy-study.svg")
    header = ["subject", *CRITERIA, "mutants", "groups in the pool", "killed by all", "seconds"]
    publish("study-subjects", table(header, rows), PAGE)

    rows = []
    for criterion in CRITERIA:
        for place, name in enumerate(SUBJECTS):
            rows.append(["" if place else criterion, *effect_row(name, series(documents[name], criterion))])
    header = ["criterion", "subject", "groups", "% killed", "by random", "difference", "A12"]
    publish("study-effects", table([*header, "rho", "rho of size", "rho at equal size"], rows), PAGE)

    others = [name for name in SUBJECTS if name not in CHOOSING]
    header = ["criterion", *(f"k = {k}" for k in KS[:-1]), "chosen k", *others, "groups"]
    publish("study-k", table(header, [k_row(documents, criterion) for criterion in CRITERIA]), PAGE)


def matrix() -> None:
    rng, folder = random.Random(0), fresh("matrix")
    requirements = [f"module.py:{number}" for number in range(REQUIREMENTS)]
    relations = [f"relation-{number}" for number in range(50)]
    inputs = [
        {
            "id": f"test-{number}",
            "satisfies": rng.sample(requirements, ENTRIES // INPUTS),
            "relations": rng.sample(relations, rng.randint(1, 5)),
        }
        for number in range(INPUTS)
    ]
    (folder / "matrix.json").write_text(json.dumps({"requirements": requirements, "inputs": inputs}))
    start = time.monotonic()
    run = measure([COVARY, "adequacy", "--matrix", "matrix.json", "--json"], folder)
    seconds, suite = time.monotonic() - start, run.document["suite"]
    row = [f"{suite['out_of']:,}", f"{len(suite['groups']):,}", f"{seconds:.1f}", f"{run.megabytes:.0f}"]
    publish("matrix", table(["groups", "in the suite", "seconds", "peak MB"], [row]))
