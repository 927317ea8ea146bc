"""What Covary changes in pytest's options. The user's own, and their selection of tests, always stay.

A plugin's option is set after the command line is parsed, so that one which is not installed causes no error.
"""

from __future__ import annotations

from typing import Any

QUIET = ["-q", "--tb=no", "--assert=plain", "--capture=no", "--continue-on-collection-errors", "--maxfail=0"]
_FIXED = {
    # These would write into the checkout, or wait for a person.
    "no_cov": True,
    "cov_source": [],
    "xmlpath": None,
    "htmlpath": None,
    "usepdb": False,
    # These would repeat calls without end, or make them in other processes.
    "benchmark_disable": True,
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "looponfail": False,
    # A snapshot that is updated accepts any result.
    "update_snapshots": False,
    "snapshot_update": False,
    "update_goldens": False,
    "force_regen": False,
    "regen_all": False,
}


def override(options: Any, scratch: str) -> None:
    known = vars(options)
    wanted = {**_FIXED, "benchmark_storage": scratch, "basetemp": None}
    if known.get("hypothesis_seed") is None:
        wanted["hypothesis_seed"] = "0"
    if str(known.get("random_order_seed")).startswith("default:"):
        wanted["random_order_seed"] = "default:0"
    if known.get("inline_snapshot"):
        wanted["inline_snapshot"] = "disable"
    known.update((name, value) for name, value in wanted.items() if name in known)


def settle(config: Any, scratch: str) -> None:
    config._inicache["cache_dir"] = f"{scratch}/pytest-cache"
    # Unless the user has chosen its seed, pytest-randomly would make each run another.
    shuffler = config.pluginmanager.get_plugin("randomly")
    if shuffler and not isinstance(getattr(config.option, "randomly_seed", None), int):
        config.pluginmanager.unregister(shuffler)
