"""What the benchmarks share: subjects from the package registry, and measured runs."""

from __future__ import annotations

import functools
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
WORK = Path(os.environ.get("COVARY_BENCH_DIR", Path(tempfile.gettempdir()) / "covary-bench"))
COVARY = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release" / "covary"
DOWNLOADING = threading.Lock()

SDISTS = {"inflection": "0.6.1", "semver": "3.2.2", "humanize": "4.17.0"}
#: Packages that nothing was tuned on, and a large one.
FRESH = {"isoweek": "1.3.3", "dictdiffer": "0.10.0", "intervaltree": "3.2.1"}
LARGE = {"docutils": "0.23.2"}
#: Ten more that nothing was tuned on, and then two applications and two data libraries.
UNSEEN = {
    "arrow": "1.4.0",
    "geographiclib": "2.1",
    "glom": "25.12.0",
    "jmespath": "1.1.0",
    "pathspec": "1.1.1",
    "py-moneyed": "3.0",
    "pyrsistent": "0.20.0",
    "python_ulid": "4.2.0",
    "rfc3986": "2.0.0",
    "schema": "0.7.8",
}
USES = {"todoman": "4.7.0", "topydo": "0.16", "empyrical_reloaded": "0.7.1", "python-louvain": "0.16"}
STANDARD_MODULES = ["colorsys", "statistics"]
SUBJECTS = [*SDISTS, *STANDARD_MODULES]
DETECTED = ("killed", "crashed", "timeout")
TEST_TOOLS = ["pytest>=9,<10", "pytest-cov", "freezegun", "pytest-benchmark", "sortedcontainers"]


@dataclass
class Run:
    output: str
    errors: str
    code: int
    #: User and system seconds, children included.
    cpu: float
    #: The peak resident memory of the process itself.
    megabytes: float

    @property
    def document(self) -> Any:
        return json.loads(self.output)

    def timing(self, label: str) -> float:
        """The CPU seconds that Covary reported for one part of its work."""
        start = f"timing: {label}: "
        return sum(float(line.removeprefix(start)) for line in self.errors.splitlines() if line.startswith(start))


def measure(command: list[str | Path], folder: Path, env: dict[str, str] | None = None) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=errors, env={**os.environ, **(env or {})})
        peak = 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
            time.sleep(0.02)
        process.returncode = os.waitstatus_to_exitcode(ended[1])
        output.seek(0)
        errors.seek(0)
        cpu = ended[2].ru_utime + ended[2].ru_stime
        return Run(output.read(), errors.read(), process.returncode, cpu, peak / 1024)


def covary(folder: Path, *arguments: str, program: Path | None = None) -> Run:
    python = environment("subjects", TEST_TOOLS)
    run = measure([program or COVARY, *arguments, "--json", "--python", python], folder, {"COVARY_TIMINGS": "1"})
    if run.code not in (0, 1, 3):
        sys.exit(f"covary {' '.join(arguments)} exited with {run.code} in {folder}:\n{run.errors}")
    return run


def environment(name: str, packages: list[str]) -> Path:
    """The interpreter of a virtual environment that has these packages."""
    folder = WORK / "environments" / name
    python = folder / "bin" / "python"
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        (folder / "ready").touch()
    return python


def fresh(name: str) -> Path:
    folder = WORK / "runs" / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def subject(name: str) -> Path:
    """A new copy of a subject, as a user would have it."""
    if name in STANDARD_MODULES:
        folder = fresh(name)
        shutil.copy(Path(sysconfig.get_path("stdlib")) / f"{name}.py", folder)
        return folder
    return unpacked(name, {**SDISTS, **FRESH, **LARGE, **UNSEEN, **USES}[name], name)


def unpacked(name: str, version: str, label: str) -> Path:
    """The source distribution of a release, in a new folder with this label."""
    downloads = WORK / "downloads" / f"{name}-{version}"
    with DOWNLOADING:
        if not any(downloads.glob("*.tar.gz")):
            pip = [str(environment("subjects", TEST_TOOLS)), "-m", "pip", "download", "--quiet", "--no-deps"]
            subprocess.run([*pip, "--no-binary", name, "-d", downloads, f"{name}=={version}"], check=True)
    folder = fresh(label)
    with tarfile.open(next(downloads.glob("*.tar.gz"))) as tar:
        tar.extractall(folder, filter="data")
    return next(folder.iterdir())


@functools.cache
def discovered(name: str) -> tuple[Path, Run]:
    """A subject after one discovery with no settings. It is a copy, so that other benchmarks leave it alone."""
    folder = subject(name)
    run = covary(folder, "discover")
    return Path(shutil.copytree(folder, fresh(f"{name}-discovered") / folder.name)), run


def share(part: int, whole: int, digits: int = 0) -> str:
    return f"{part} ({100 * part / whole:.{digits}f}%)"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, ["---"] * len(header), *rows])


def publish(name: str, text: str, page_name: str = "benchmarks.md") -> None:
    """Replaces the marked section of a page of the docs."""
    page = ROOT / "docs" / page_name
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    before, _, rest = page.read_text().partition(start)
    page.write_text(f"{before}{start}\n{text}\n{end}{rest.partition(end)[2]}")
    print(text, end="\n\n")
