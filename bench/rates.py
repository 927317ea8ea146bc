"""Statistical verdicts on simulated targets. The simulation is a test of the core, which `cargo test` leaves out."""

from __future__ import annotations

import subprocess

from support import ROOT, publish


def main() -> None:
    command = "cargo test --locked -p covary-core --test core -- --ignored --nocapture rates::simulation"
    output = subprocess.run(command.split(), cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    publish("rates", "\n".join("" if line == "|" else line for line in output.splitlines() if line.startswith("|")))
