"""Whole-process timings, taken in turns so that a noisy machine treats every contestant alike."""

import lzma
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

FIRSTSTORY = [sys.executable, "-m", "firststory"]


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def timed(command, cores=None, env=None):
    started = time.perf_counter()
    pin = (lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])) if cores else None
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, preexec_fn=pin, env=env)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {command}")
    return Timing(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def race(commands, repeats, cores=None):
    """The median timing of each named command."""
    laps = [{name: timed(command, cores) for name, command in commands.items()} for _ in range(repeats)]
    return {name: Timing(*map(statistics.median, zip(*(lap[name] for lap in laps), strict=True))) for name in commands}


def unpacked(shared: Path, name: str, folder: Path) -> Path:
    path = folder / f"{name}.jsonl"
    path.write_bytes(lzma.decompress((shared / "data" / "other" / f"{name}.jsonl.xz").read_bytes()))
    return path
