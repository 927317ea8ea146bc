"""What `diff` shows: of real fixes, of mutants that the tests kill, and of changes that make no difference."""

from __future__ import annotations

import ast
import json
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from bugs import NEEDS, all_bugs, covary_on, releases
from support import ROOT, SDISTS, WORK, covary, environment, fresh, publish, share, subject, table

SAMPLE_SIZE = 25


def of_fix(bug: Any) -> tuple[list[Any], float]:
    faulty, fixed = releases(bug, "-diff")
    for path in [*fixed.rglob("test*"), *fixed.rglob("*_test.py")]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    run = covary_on(bug, fixed, "diff", faulty)
    return run.document.get("differences", []), run.cpu


def fixes() -> None:
    """A release changes other things too. bench/differences.json says which of these differences is the bug's own."""
    environment("bugs", NEEDS)
    bugs = all_bugs()
    with ThreadPoolExecutor(2) as pool:
        found = dict(zip((bug["id"] for bug in bugs), pool.map(of_fix, bugs)))
    shown = {
        name: [[own[key] for key in ("call", "before", "after")] for own in all_] for name, (all_, _) in found.items()
    }
    (WORK / "differences.json").write_text(json.dumps(shown, indent=1) + "\n")
    labels = json.loads((ROOT / "bench" / "differences.json").read_text())
    own = sum(any(call == labels.get(name) for call, *_ in calls) for name, calls in shown.items())
    counts = [len(bugs), sum(map(bool, shown.values())), own, round(sum(cpu for _, cpu in found.values()))]
    publish(
        "fixes",
        table(["fixes", "with a difference in the target", "that is the bug's own", "CPU s"], [[*map(str, counts)]]),
    )


def copy_of(folder: Path, label: str) -> Path:
    return Path(shutil.copytree(folder, fresh(label) / folder.name, ignore=shutil.ignore_patterns(".covary")))


def of_mutant(base: Path, mutant: Any) -> tuple[bool, float]:
    folder = copy_of(base, f"diff-{mutant['id']}")
    file = folder / mutant["file"]
    text = file.read_bytes()
    file.write_bytes(text[: mutant["start"]] + mutant["replacement"].encode() + text[mutant["end"] :])
    run = covary(folder, "diff", str(base), "--no-tests")
    if not run.document.get("differences"):
        print(f"not shown, with exit code {run.code}: {mutant['file']}:{mutant['line']}\n{mutant['diff']}")
    return bool(run.document.get("differences")), run.cpu


class Renamer(ast.NodeTransformer):
    """Gives a new name to each local variable, and to each private field that is assigned through `self`."""

    def __init__(self, source: str) -> None:
        quoted = set(re.findall(r"[\"'](_\w+)[\"']", source))
        self.fields = set(re.findall(r"self\.(_[a-z]\w*) *=", source)) - quoted
        self.locals: set[str] = set()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        outer, parts = self.locals, list(ast.walk(node))
        stored = {own.id for own in parts if isinstance(own, ast.Name) and isinstance(own.ctx, ast.Store)}
        kept = {own.arg for own in parts if isinstance(own, ast.arg)}
        kept |= {name for own in parts if isinstance(own, (ast.Global, ast.Nonlocal)) for name in own.names}
        kept |= {own.asname or own.name for own in parts if isinstance(own, ast.alias)}
        self.locals = outer or stored - kept
        self.generic_visit(node)
        self.locals = outer
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(f"{node.id}_new", node.ctx) if node.id in self.locals else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        node.attr += "_new" if node.attr in self.fields else ""
        return node


def refactored(base: Path, files: set[str]) -> Path:
    """Each file is written anew from its tree, with other names."""
    folder = copy_of(base, "diff-refactored")
    for file in (folder / name for name in files):
        source = file.read_text()
        file.write_text(ast.unparse(Renamer(source).visit(ast.parse(source))) + "\n")
    return folder


def changes() -> None:
    rows = []
    for name in SDISTS:
        base = subject(name)
        mutants = covary(base, "mutate", "--by", "tests").document["mutants"]
        killed = [own for own in mutants if (own["tests"] or {}).get("status") == "killed"]
        results = [of_mutant(base, own) for own in random.Random(0).sample(killed, SAMPLE_SIZE)]
        same = covary(refactored(base, {own["file"] for own in mutants}), "diff", str(base), "--no-tests").document
        print(*(f"{own['call']}: {own['before']} | {own['after']}" for own in same["differences"]), sep="\n")
        seconds = sorted(cpu for _, cpu in results)
        shown = share(sum(is_shown for is_shown, _ in results), SAMPLE_SIZE)
        refactoring = f"{len(same['differences'])} in {len(same['comparison']['compared'])} targets"
        rows.append([name, shown, f"{seconds[SAMPLE_SIZE // 2]:.1f}", f"{seconds[-1]:.1f}", refactoring])
    header = [
        "subject",
        f"of {SAMPLE_SIZE} killed mutants, shown",
        "median CPU s",
        "most",
        "differences after refactoring",
    ]
    publish("changes", table(header, rows))
