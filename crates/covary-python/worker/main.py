"""Starts the worker as `main.py MODE CONFIG`.

`serve` answers calls, `build` compiles mutants, `probe` compiles probes, and `tests` runs tests.
"""

from __future__ import annotations

import json
import os
import sys

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

from covary_worker.project import Project


def main() -> None:
    mode, config_file = sys.argv[1:]
    with open(config_file, encoding="utf-8") as file:
        config = json.load(file)
    project = Project(config["folder"], config["roots"], config["spare_roots"])
    # The worker's package is loaded, and this folder must not shadow a `main` of the project's.
    sys.path[:] = [entry for entry in sys.path if not os.path.isdir(os.path.join(entry, "covary_worker"))]
    if mode == "serve":
        from covary_worker.serve import Server

        Server(project, config).run()
    elif mode == "build":
        from covary_worker.schemata import build

        build(config)
    elif mode == "probe":
        from covary_worker import probes

        probes.build(config)
    else:
        from covary_worker.test_worker import TestWorker

        TestWorker(config).run()


if __name__ == "__main__":
    main()
