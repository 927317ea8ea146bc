"""`covary mutate` on three packages: its speed beside two peers, and its results beside plain runs of the suite."""

from __future__ import annotations

import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from shutil import copytree, ignore_patterns
from tempfile import TemporaryDirectory
from typing import Any

import mutation_peers
from support import DETECTED, SDISTS, TEST_TOOLS, covary, environment, publish, share, subject, table

SAMPLE_SIZE = 100
PLAIN_SECONDS = 60
PLAIN_SUITE = ["-m", "pytest", "-x", "-q", "--tb=no", "--no-cov", "--benchmark-disable"]


def passes(folder: Path, mutant: Any, arguments: list[str]) -> bool:
    """Whether Python succeeds with these arguments, in a copy of the project whose file has been patched."""
    with TemporaryDirectory() as parent:
        copy = Path(copytree(folder, Path(parent) / folder.name, ignore=ignore_patterns(".covary", "__pycache__")))
        if mutant:
            file = copy / mutant["file"]
            source = file.read_bytes()
            file.write_bytes(source[: mutant["start"]] + mutant["replacement"].encode() + source[mutant["end"] :])
        command: list[str | Path] = [environment("subjects", TEST_TOOLS), *arguments]
        env = {**os.environ, "PYTHONPATH": str(copy / "src")}
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            command, cwd=copy, env=env, stdout=quiet, stderr=quiet, start_new_session=True
        ) as process:
            try:
                return process.wait(PLAIN_SECONDS) == 0
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                return False


def truth(name: str, folder: Path, mutants: list[Any]) -> Counter[str]:
    if not passes(folder, None, PLAIN_SUITE):
        sys.exit(f"the suite of {name} does not pass")

    def agrees(mutant: Any) -> bool:
        is_same = (mutant["tests"]["status"] in DETECTED) != passes(folder, mutant, PLAIN_SUITE)
        if not is_same:
            print(f"a plain run disagrees with {mutant['tests']} on {mutant['id']}:\n{mutant['diff']}")
        return is_same

    def tells_apart(mutant: Any) -> bool:
        arguments = ["-c", mutant["distinguishing_input"]["assertion"]]
        is_sound = passes(folder, None, arguments) and not passes(folder, mutant, arguments)
        if not is_sound:
            print(f"this does not tell {mutant['id']} from the original:\n{arguments[1]}")
        return is_sound

    can_call = {target["id"] for target in covary(folder, "scan").document["targets"] if target["callable"]}
    survivors = [
        mutant for mutant in mutants if mutant["tests"]["status"] == "survived" and mutant["target"] in can_call
    ]
    told = [mutant for mutant in mutants if mutant["distinguishing_input"]]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        same = sum(pool.map(agrees, random.Random(0).sample(mutants, SAMPLE_SIZE)))
        sound = sum(pool.map(tells_apart, told))
    with_input = sum(bool(mutant["distinguishing_input"]) for mutant in survivors)
    counts = {"same": same, "sampled": SAMPLE_SIZE, "survivors": len(survivors), "with input": with_input}
    return Counter({**counts, "sound": sound, "told": len(told)})


def truth_row(name: str, counts: Counter[str]) -> list[str]:
    same, sound = f"{counts['same']} of {counts['sampled']}", f"{counts['sound']} of {counts['told']}"
    return [name, same, str(counts["survivors"]), share(counts["with input"], counts["survivors"]), sound]


def main() -> None:
    speeds, parts, truths = [], [], {}
    for name in SDISTS:
        folder = subject(name)
        run = covary(folder, "mutate")
        start = time.monotonic()
        if covary(folder, "mutate").output != run.output:
            sys.exit(f"a second run on {name} gave another result")
        rerun = time.monotonic() - start
        mutants = run.document["mutants"]
        tried = [mutant for mutant in mutants if mutant["tests"]["status"] in (*DETECTED, "survived")]
        at_import = sum("at_import" in mutant for mutant in tried)
        importing, seeking = run.timing("import-time mutants"), run.timing("distinguishing inputs")
        cpu = run.cpu - importing - seeking
        own_rate = len(tried) / run.cpu
        speeds.append([name, "Covary", str(len(tried)), f"{run.cpu:.1f}", f"{own_rate:.1f}", ""])
        truths[name] = truth(name, folder, mutants)
        for tool, peer in mutation_peers.PEERS.items():
            their_count, their_cpu = peer(name)
            rate = their_count / their_cpu
            figures = [f"{their_cpu:.1f}", f"{rate:.1f}", f"{own_rate / rate:.1f}"]
            speeds.append(["", tool, str(their_count), *figures])
        floor = run.timing("floor")
        at_start = [str(at_import), f"{importing:.1f}", f"{at_import / importing:.1f}"]
        parts.append([name, f"{floor:.1f}", f"{cpu / floor:.1f}", *at_start, f"{seeking:.1f}", f"{rerun:.1f}"])

    header = ["subject", "tool", "mutants run", "CPU s of the whole run", "per CPU s", "Covary's rate over theirs"]
    publish("mutation-speed", table(header, speeds))
    header = ["subject", "floor, CPU s", "times the floor", "import-time mutants", "their CPU s", "per CPU s"]
    publish("mutation-parts", table([*header, "seeking inputs, CPU s", "unchanged rerun, s"], parts))
    truths["**all**"] = sum(truths.values(), Counter())
    header = ["subject", "same verdict", "survivors in callable functions", "with an input", "sound assertions"]
    publish("mutation-truth", table(header, [truth_row(name, counts) for name, counts in truths.items()]))
