"""`covary check` beside gemtest on the same three relations, and growth with the size of a project."""

from __future__ import annotations

import shutil
import sys
from pathlib import Path

from support import ROOT, covary, environment, fresh, measure, publish, subject, table

#: Both tools run long enough that starting up does not decide the result.
GEMTEST_GROUPS = 3000
COVARY_GROUPS = 30000
PEERS = ROOT / "bench" / "peers"


def running() -> None:
    folder = fresh("running")
    shutil.copytree(subject("inflection") / "inflection", folder / "inflection")
    (folder / "covary-relations").mkdir()
    shutil.copy(PEERS / "inflection.toml", folder / "covary-relations")
    shutil.copy(PEERS / "gemtest_relations.py", folder / "test_relations.py")

    python = environment("gemtest", ["gemtest==1.0.1", "pytest<9"])
    peer = measure([python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "test_relations.py"], folder)
    if f"{3 * GEMTEST_GROUPS} passed" not in peer.output:
        sys.exit(f"gemtest did not pass every group:\n{peer.output[-2000:]}")
    rates = [("gemtest 1.0.1", 3 * GEMTEST_GROUPS, peer.cpu)]
    for groups in (GEMTEST_GROUPS, COVARY_GROUPS):
        ours = covary(folder, "check", "--trials", str(groups))
        if ours.code != 0:
            sys.exit(f"Covary did not confirm every relation:\n{ours.output[-2000:]}")
        rates.append(
            ("Covary", sum(relation["trials"]["consistent"] for relation in ours.document["relations"]), ours.cpu)
        )
    base = rates[0][1] / rates[0][2]
    rows = [
        [tool, f"{count:,}", f"{cpu:.2f}", f"{count / cpu:,.0f}", f"{count / cpu / base:.1f}"]
        for tool, count, cpu in rates
    ]
    publish("running", table(["tool", "groups", "CPU s", "groups per CPU s", "times gemtest"], rows))


def _copies(count: int, sources: list[Path]) -> Path:
    folder = fresh(f"scale-{count}")
    package = folder / "library"
    package.mkdir()
    (package / "__init__.py").touch()
    for number in range(count):
        for place, source in enumerate(sources):
            shutil.copy(source, package / f"part_{number}_{place}.py")
    return folder


def growth() -> None:
    sources = [subject("inflection") / "inflection" / "__init__.py", subject("colorsys") / "colorsys.py"]
    rows = []
    for count in (1, 10):
        run = covary(_copies(count, sources), "discover")
        public = sum(target["public"] for target in run.document["targets"])
        rows.append([str(public), f"{run.cpu:.1f}", f"{run.cpu / public:.2f}", f"{run.megabytes:.0f}"])
    publish("growth", table(["public functions", "CPU s", "CPU s a function", "peak MB"], rows))
