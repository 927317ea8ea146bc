"""Discovery on the five subjects: how much it covers, how often it is wrong, and what it costs."""

from __future__ import annotations

import json
import random
from collections import Counter
from typing import Any, Callable

from support import DETECTED, ROOT, SUBJECTS, WORK, covary, discovered, publish, share, table

OTHER_SEED = "20260"
SAMPLE_SIZE = 40


def _mixes_case(example: Any) -> bool:
    observed = example["follow_up"]
    return isinstance(observed, str) and not observed.isupper() and observed.upper() == example["source"] != observed


# Three real defects, each recognised by its target and its counterexample.
DEFECTS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "`harmonic_mean` returns 0 or raises, by the order of its data": (
        "statistics.harmonic_mean",
        lambda example: example["verdict"] == "crashed" and example["source"] == 0,
    ),
    "`singularize` turns a word in capitals into mixed case": ("inflection.singularize", _mixes_case),
    "`camelize` doubles a leading `ß` or ligature": (
        "inflection.camelize",
        lambda example: any(sign in line["text"] for line in example["lines"] for sign in ("'ßS", "'ﬁI")),
    ),
}


def row(name: str, counts: Counter[str], megabytes: float) -> list[str]:
    public = counts["public"]
    return [
        name,
        str(public),
        share(counts["callable"], public),
        share(counts["related"], public),
        str(counts["relations"]),
        share(counts["false"], counts["relations"], 1),
        f"{100 * counts['reached'] / counts['statements']:.0f}%",
        f"{counts['cpu_ms'] / 1000 / public:.2f}",
        f"{megabytes:.0f}",
    ]


def detection(name: str, mutants: list[Any]) -> list[str]:
    fates = [mutant["relations"] for mutant in mutants if mutant["held_out"]]
    detected = [fate for fate in fates if fate["status"] in DETECTED]
    reached = len(detected) + sum(fate["status"] == "survived" for fate in fates)
    lost = sum("lost_evidence" in fate for fate in detected)
    wrong = sum(fate["status"] == "killed" for fate in detected) - lost
    return [name, str(len(fates)), str(reached), *(share(part, reached) for part in (len(detected), wrong, lost))]


def main() -> None:
    rows, total, peak = [], Counter[str](), 0.0
    relations: list[Any] = []
    suspects: list[Any] = []
    mutants: dict[str, list[Any]] = {}
    for name in SUBJECTS:
        folder, run = discovered(name)
        found = run.document
        checked = covary(folder, "check", "--seed", OTHER_SEED, "--trials", "2000").document["relations"]
        mutants[name] = covary(folder, "mutate", "--by", "relations").document["mutants"]
        public = [target for target in found["targets"] if target["public"]]
        related = {relation["target"] for relation in found["relations"]}
        reach = [target["statements"] for target in public if "statements" in target]
        counts = Counter(
            public=len(public),
            callable=sum(target["callable"] for target in public),
            related=sum(target["id"] in related for target in public),
            relations=len(checked),
            false=sum(relation["status"] != "held" for relation in checked),
            statements=sum(entry["total"] for entry in reach),
            reached=sum(entry["reached"] for entry in reach),
            cpu_ms=round(run.cpu * 1000),
        )
        for relation in checked:
            if relation["status"] != "held":
                print(f"{relation['status']} on another seed: {relation['law']}")
        rows.append(row(name, counts, run.megabytes))
        total, peak = total + counts, max(peak, run.megabytes)
        relations += found["relations"]
        suspects += [entry for entry in found["candidates"] if entry["status"] == "suspect"]

    header = ["subject", "public", "callable", "with a relation", "relations", "fail on another seed"]
    header += ["statements reached", "CPU s a function", "peak MB"]
    publish("discovery", table(header, [*rows, row("**all**", total, peak)]))

    mutants["**all**"] = [mutant for name in SUBJECTS for mutant in mutants[name]]
    header = ["subject", "held out", "reached", "detected", "by a wrong answer", "by lost evidence"]
    publish("detection", table(header, [detection(name, found) for name, found in mutants.items()]))

    def rank(target: str, shows: Callable[[Any], bool]) -> str:
        ranks = [entry["rank"] for entry in suspects if entry["target"] == target and shows(entry["counterexample"])]
        return str(min(ranks)) if ranks else "not found"

    publish("defects", table(["defect", "rank in its package"], [[name, rank(*how)] for name, how in DEFECTS.items()]))
    publish("meaning", meaning(random.Random(0).sample(relations, SAMPLE_SIZE)))


def meaning(sample: list[Any]) -> str:
    """Scores the sample by labels.json. Relations that have no label yet are written out for labelling."""
    labels = {entry["id"]: entry["matters"] for entry in json.loads((ROOT / "bench" / "labels.json").read_text())}
    listing = [
        {"id": entry["id"], "name": entry["name"], "law": entry["law"], "matters": labels.get(entry["id"])}
        for entry in sample
    ]
    (WORK / "sample.json").write_text(json.dumps(listing, indent=1, ensure_ascii=False) + "\n")
    verdicts = Counter(entry["matters"] for entry in listing)
    if verdicts[None]:
        print(f"Label the rest of {WORK / 'sample.json'} and copy it to bench/labels.json.")
    unlabelled = f", and {verdicts[None]} have no label" if verdicts[None] else ""
    return f"Of {len(sample)} relations, {share(verdicts[True], len(sample))} matter to a maintainer{unlabelled}."
