"""Runs mutmut and irradiate on a subject, with the settings that each needs there to work and to be quick."""

from __future__ import annotations

import json
import os
import random
import sys
from pathlib import Path

from support import TEST_TOOLS, Run, environment, measure, subject

#: mutmut would take half an hour over all of humanize.
MUTMUT_SAMPLES = {"humanize": 120}
MUTMUT_NO_TESTS = 33
MUTMUT_SETTINGS: dict[str, dict[str, str | list[str]]] = {
    "inflection": {"source_paths": ["inflection/"], "pytest_add_cli_args_test_selection": ["test_inflection.py"]},
    "semver": {
        "source_paths": ["src/"],
        "also_copy": [".pytest.ini", "docs/"],
        "process_isolation": "forkserver",
        "pytest_add_cli_args": ["--no-cov", "-k", "not test_main_file_should_run_package_directly"],
    },
    "humanize": {
        "source_paths": ["src/"],
        "also_copy": ["scripts/"],
        "process_isolation": "forkserver",
        "pytest_add_cli_args": ["--benchmark-disable"],
    },
}
IRRADIATE_OPTIONS = {
    "inflection": ["inflection", "--tests-dir", "test_inflection.py"],
    "semver": ["--no-source-patch", "--pytest-args=--no-cov"],
    "humanize": ["--no-source-patch", "--pytest-args=--benchmark-disable"],
}


def run_peer(folder: Path, tool: str, *arguments: str) -> Run:
    programs = environment("peers", [*TEST_TOOLS, "mutmut==3.10.0", "irradiate==0.4.3"]).parent
    env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "VIRTUAL_ENV": str(programs.parent)}
    return measure([programs / tool, *arguments], folder, env)


def result(count: int, run: Run) -> tuple[int, float]:
    if not count:
        sys.exit(f"a peer ran no mutant:\n{run.output[-2000:]}\n{run.errors[-2000:]}")
    return count, run.cpu


def mutmut(name: str) -> tuple[int, float]:
    folder = subject(name)
    with open(folder / "pyproject.toml", "a", encoding="utf-8") as settings:
        settings.write("\n[tool.mutmut]\n")
        settings.writelines(f"{key} = {json.dumps(value)}\n" for key, value in MUTMUT_SETTINGS[name].items())

    def exit_codes() -> dict[str, int | None]:
        files = sorted(folder.glob("mutants/**/*.meta"))
        return {key: code for file in files for key, code in json.loads(file.read_text())["exit_code_by_key"].items()}

    chosen = []
    if name in MUTMUT_SAMPLES:
        # This makes the mutants and finds the tests of each, which is then not counted against the sample.
        run_peer(folder, "mutmut", "run", "none")
        chosen = random.Random(0).sample(sorted(exit_codes()), MUTMUT_SAMPLES[name])
    run = run_peer(folder, "mutmut", "run", *chosen)
    return result(sum(code not in (None, MUTMUT_NO_TESTS) for code in exit_codes().values()), run)


def irradiate(name: str) -> tuple[int, float]:
    folder = subject(name)
    tuning = ["--pytest-args=--tb=no", "--pytest-args=-q", "--no-cache", "--report", "json", "-o", "report.json"]
    run = run_peer(folder, "irradiate", "run", *IRRADIATE_OPTIONS[name], *tuning)
    report = folder / "report.json"
    files = json.loads(report.read_text())["files"].values() if report.exists() else []
    statuses = [mutant["status"] for file in files for mutant in file["mutants"]]
    return result(sum(status in ("Killed", "Survived", "Timeout") for status in statuses), run)


PEERS = {"mutmut 3.10.0": mutmut, "irradiate 0.4.3, tuned": irradiate}
