"""Covary on two crates: discovery, its speed beside cargo-mutants, and its verdicts beside plain runs of the suite."""

from __future__ import annotations

import json
import os
import random
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from support import DETECTED, WORK, covary, fresh, measure, publish, share, table

#: Each crate's version, and the number of shards of which cargo-mutants runs one.
CRATES = {"strsim": ("0.11.1", 4), "humantime": ("2.4.0", 8)}
PEER = "cargo-mutants@27.1.0"
SAMPLE_SIZE = 100
PLAIN_SECONDS = 90
#: A crate may deny warnings, which a mutant that leaves a variable unused would then not get past.
PLAIN = ["cargo", "test", "--config", "build.rustflags = ['--cap-lints=allow']"]


def crate(name: str, version: str = "", label: str = "") -> Path:
    """A new copy of the crate's published source."""
    asker = fresh(f"asker-{label}")
    (asker / "Cargo.toml").write_text(
        f'package = {{ name = "asker", edition = "2021" }}\nlib.path = "lib.rs"\n'
        f'dependencies.{name} = "={version or CRATES[name][0]}"\n'
    )
    packages = json.loads(subprocess.check_output(["cargo", "metadata", "-q", "--format-version=1"], cwd=asker))
    manifest = next(own["manifest_path"] for own in packages["packages"] if own["name"] == name)
    return Path(shutil.copytree(Path(manifest).parent, fresh(label or name) / name))


def peer(name: str) -> tuple[int, float]:
    """How many mutants cargo-mutants built and tested, and in how many CPU seconds."""
    program = WORK / "cargo-mutants" / "bin" / "cargo-mutants"
    if not program.exists():
        subprocess.run(["cargo", "install", "-q", "--locked", "--root", program.parent.parent, PEER], check=True)
    folder, shard = crate(name), ["--shard", f"0/{CRATES[name][1]}", "--sharding", "round-robin"]
    run = measure([program, "mutants", "--timeout", "10", *shard], folder)
    outcomes = json.loads((folder / "mutants.out" / "outcomes.json").read_text())
    return outcomes["caught"] + outcomes["missed"] + outcomes["timeout"], run.cpu


def plain_verdict(folder: Path, mutant: Any, command: list[str]) -> str:
    """What `cargo test` makes of the patched file."""
    file, quiet = folder / mutant["file"], subprocess.DEVNULL
    source = file.read_bytes()
    file.write_bytes(source[: mutant["start"]] + mutant["replacement"].encode() + source[mutant["end"] :])
    try:
        if subprocess.run([*PLAIN, "--no-run"], cwd=folder, stderr=quiet, check=False).returncode:
            return "unviable"
        with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet, start_new_session=True) as run:
            try:
                return "detected" if run.wait(PLAIN_SECONDS) else "missed"
            except subprocess.TimeoutExpired:
                os.killpg(run.pid, signal.SIGKILL)
                return "detected"
    finally:
        file.write_bytes(source)


def agreeing(folder: Path, mutants: list[Any], size: int = SAMPLE_SIZE) -> int:
    """Tests that fail on the crate as it is published are left out, as Covary leaves them out."""
    first = subprocess.run([*PLAIN, "--no-fail-fast"], cwd=folder, capture_output=True, text=True, check=False)
    failing = re.findall(r"^test (\S+) \.\.\. FAILED", first.stdout, re.MULTILINE)
    command = [*PLAIN, "--", *(f"--skip={name}" for name in failing)]
    if plain_verdict(folder, {**mutants[0], "start": 0, "end": 0, "replacement": ""}, command) != "missed":
        sys.exit(f"the suite in {folder} does not pass")
    same = 0
    for mutant in random.Random(0).sample(mutants, size):
        status = mutant["tests"]["status"]
        own = "detected" if status in DETECTED else status if status in ("unviable", "error") else "missed"
        if own == plain_verdict(folder, mutant, command):
            same += 1
        else:
            print(f"a plain run disagrees with {mutant['tests']} on {mutant['id']}:\n{mutant['diff']}")
    return same


def discovery_row(name: str) -> list[str]:
    folder = crate(name)
    run = covary(folder, "discover")
    public = [target for target in run.document["targets"] if target["public"]]
    relations = covary(folder, "check", "--seed", "1", "--trials", "2000").document["relations"]
    owners = {relation["target"] for relation in relations}
    return [
        name,
        str(len(public)),
        share(sum(target["callable"] for target in public), len(public)),
        share(sum(target["id"] in owners for target in public), len(public)),
        str(len(relations)),
        share(sum(relation["status"] != "held" for relation in relations), len(relations), 1),
        f"{run.cpu:.0f}",
    ]


def main() -> None:
    header = ["crate", "public", "callable", "with a relation", "relations", "fail on another seed", "CPU s"]
    publish("rust-discovery", table(header, [discovery_row(name) for name in CRATES]))
    rows = []
    for name in CRATES:
        folder = crate(name)
        run = covary(folder, "mutate")
        mutants = run.document["mutants"]
        count = sum(mutant["tests"]["status"] in (*DETECTED, "survived") for mutant in mutants)
        their_count, their_cpu = peer(name)
        rate, their_rate = count / run.cpu, their_count / their_cpu
        same = f"{agreeing(folder, mutants)} of {SAMPLE_SIZE}"
        rows.append([name, "Covary", str(count), f"{run.cpu:.1f}", f"{rate:.1f}", "", same])
        theirs = [str(their_count), f"{their_cpu:.1f}", f"{their_rate:.2f}", f"{rate / their_rate:.1f}", ""]
        rows.append(["", f"{PEER.replace('@', ' ')}, one shard of {CRATES[name][1]}", *theirs])
    header = ["crate", "tool", "mutants run", "CPU s", "per CPU s", "Covary's lead", "same verdict"]
    publish("rust-mutation", table(header, rows))
