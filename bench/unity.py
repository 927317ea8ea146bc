"""Faults that are planted in the example's AR code, and the suspects that they make."""

from __future__ import annotations

import json
import shutil
import subprocess
from pathlib import Path

from support import COVARY, ROOT, fresh, measure, publish, table


def suspects(folder: Path, *arguments: str) -> list[str]:
    shutil.rmtree(folder / "covary-relations", ignore_errors=True)
    dotnet = subprocess.check_output([ROOT / "scripts" / "setup-dotnet"], text=True).strip()
    run = measure([COVARY, "discover", "--json", *arguments], folder, {"DOTNET_ROOT": dotnet})
    candidates = run.document["candidates"]
    return [own["name"] for own in candidates if own["status"] == "suspect"]


def main() -> None:
    folder = Path(shutil.copytree(ROOT / "examples" / "ar-room", fresh("ar-faults") / "ar-room"))
    rows = [["None", "; ".join(suspects(folder))]]
    for fault in json.loads((ROOT / "bench" / "ar_faults.json").read_text()):
        file = folder / fault["file"]
        sound = file.read_text()
        file.write_text(sound.replace(fault["old"], fault["new"]))
        rows.append([fault["what"], next(iter(suspects(folder, "--only", fault["file"])), "")])
        file.write_text(sound)
    publish("ar-faults", table(["fault", "first suspect in its file"], rows))
