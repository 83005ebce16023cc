"""Run the benchmarks in turn: python benchmarks/run.py ../shared [--quick] [NAME...]

At the manual's sizes they take hours, and want a quiet machine. One that fails does not stop the others.
"""

import argparse
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    script: str
    arguments: list
    quick: str | None = ""
    """Further arguments that make it short, or None if a quick run leaves it out."""


def runs(shared):
    articles, feed_items = (shared / f"data/other/{name}.jsonl.xz" for name in ("articles", "rss-en"))
    daily = sorted(shared.glob("data/daily/*-test.*"))
    return [
        Run("ablation", [shared], "nothing"),
        *(Run("accuracy", [shared, kind]) for kind in ("daily", "events")),
        *(Run("accuracy", [shared, kind, "multilingual"], None) for kind in ("daily", "events")),
        Run("analysis", [shared]),
        *(Run("clustering", [shared, part]) for part in ("accuracy", "borders", "speed", "growth", "caller")),
        *(Run("clustering", [shared, part], None) for part in ("encoder", "articles", "million")),
        Run("descriptions", daily),
        Run("distributed_cost", [shared], "2000"),
        Run("entities", [shared / "data"]),
        Run("evaluation", []),
        Run("feeds", [], "100"),
        Run("firsts", daily),
        Run("growth", [shared], "--stories 30000"),
        Run("makkonen", [articles]),
        Run("monitor", [shared / "data/other/rss-2023.jsonl.xz"], "--stories 30000"),
        Run("papers", [shared]),
        Run("reading", [articles, feed_items]),
        Run("speed", [shared], "--repeats 1 --scale 0.05"),
        Run("training", [shared]),
        Run("watches", [feed_items], "--repeats 1"),
        Run("web", [feed_items], "--stories 10000 --seconds 2"),
        Run("width", [shared, "--cpu"], "--sizes 10 10000"),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shared", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--quick", action="store_true", help="time short streams, and use no encoder")
    options = parser.parse_intermixed_args()
    if not (options.shared / "data").is_dir():
        parser.error(f"{options.shared} has no folder named data.")
    known = runs(options.shared)
    scripts = dict.fromkeys(run.script for run in known)
    if unknown := [name for name in options.names if name not in scripts]:
        parser.error(f"there is no benchmark {unknown[0]}. Choose from {', '.join(scripts)}.")
    failed = []
    for run in known:
        if run.script not in (options.names or scripts) or (options.quick and run.quick is None):
            continue
        arguments, started = [*map(str, run.arguments), *(run.quick.split() if options.quick else ())], time.monotonic()
        print(f"\n# {shlex.join([f'{run.script}.py', *arguments])}\n", flush=True)
        if subprocess.call([sys.executable, Path(__file__).with_name(f"{run.script}.py"), *arguments]):
            failed.append(run.script)
        print(f"\nThat took {time.monotonic() - started:.0f} s.", flush=True)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
