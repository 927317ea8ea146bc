"""Waits for a forked run of tests, and ends whatever it leaves behind."""

from __future__ import annotations

import contextlib
import os
import select
import signal

from .flags import BEAT, PATIENCE, MutantFlags

_POLL_SECONDS = 0.1


def has_threads() -> bool:
    if os.path.isdir("/proc/self/task"):
        return len(os.listdir("/proc/self/task")) > 1
    import threading

    return threading.active_count() > 1


def own_children() -> set[int]:
    """This process adopts its orphaned descendants, so they are among these. Empty where the system does not say."""
    try:
        with open(f"/proc/self/task/{os.getpid()}/children", "rb") as listing:
            return set(map(int, listing.read().split()))
    except OSError:
        return set()


def end_children(spared: set[int]) -> None:
    while strays := own_children() - spared:
        for stray in strays:
            with contextlib.suppress(OSError):
                os.kill(stray, signal.SIGKILL)
                os.waitpid(stray, 0)
        spared = spared | (strays & own_children())


def wait_for(child: int, flags: MutantFlags) -> int | None:
    """The child's status, or None if it was ended for outlasting the patience that it put on the flags."""
    try:
        handles, step = [os.pidfd_open(child)], _POLL_SECONDS
    except (AttributeError, OSError):
        handles, step = [], _POLL_SECONDS / 50
    beat, waited = -1, 0.0
    try:
        while not (ended := os.waitpid(child, os.WNOHANG))[0]:
            select.select(handles, [], [], step)
            beat, waited = flags.header[BEAT], waited + step if flags.header[BEAT] == beat else 0.0
            if waited > flags.header[PATIENCE]:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
                return None
        return ended[1]
    finally:
        for handle in handles:
            os.close(handle)
