"""Runs the benchmarks and rewrites their tables in docs/.

usage: python3 bench/run.py [PART ...]
"""

from __future__ import annotations

import subprocess
import sys

import adequacy
import augmentation
import bugs
import bugs_with_model
import calling
import differences
import discovery
import large
import mutation
import rates
import release
import rust
import rust_strangers
import speed
import unity
import worth
from support import ROOT

BENCHMARKS = {
    "bugs": bugs.main,
    "bugs-with-model": bugs_with_model.main,
    "fixes": differences.fixes,
    "changes": differences.changes,
    "worth": worth.main,
    "discovery": discovery.main,
    "calling": calling.main,
    "survivors": calling.survivors,
    "beside": release.beside,
    "again": release.again,
    "large": large.main,
    "running": speed.running,
    "growth": speed.growth,
    "mutation": mutation.main,
    "rust": rust.main,
    "rust-fresh": rust_strangers.crates,
    "rust-bugs": rust_strangers.bugs,
    "ar-faults": unity.main,
    "study": adequacy.study,
    "matrix": adequacy.matrix,
    "rates": rates.main,
    "augmentation": augmentation.main,
}


def main() -> None:
    names = sys.argv[1:] or list(BENCHMARKS)
    if not set(names) <= set(BENCHMARKS):
        sys.exit(f"{__doc__}parts: {', '.join(BENCHMARKS)}")
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=ROOT, check=True)
    for name in names:
        BENCHMARKS[name]()


if __name__ == "__main__":
    main()
