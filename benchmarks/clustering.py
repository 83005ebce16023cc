"""Accuracy, time and memory of `cluster`: `python benchmarks/clustering.py ../shared accuracy|speed [TIMES]`."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean

import firststory
from firststory.reading import read_rows
from firststory.sample import PATH as SAMPLE

METHODS = ("default", "gac", "incr")


def accuracy(shared: Path) -> None:
    sys.path.insert(0, str(shared / "tools"))
    from score import score

    paths = [*sorted(shared.glob("data/events/*-test.*")), shared / "data/storylines/chronicle-test.jsonl.xz"]
    print("| B-cubed F1 |", *(f"{path.name.split('-')[0]} |" for path in paths[:-1]), "mean | storylines |")
    runs = {method: lambda path, method=method: firststory.cluster(path, method) for method in METHODS}
    for name, run in (runs | {"detect": firststory.detect}).items():
        *events, storylines = (
            score(list(read_rows(path)), run(path).to_dicts(), path == paths[-1])["b3_f1"] for path in paths
        )
        print(f"| {name} |", *(f"{figure:.3f} |" for figure in (*events, mean(events), storylines)))


def speed(shared: Path, times: int = 1) -> None:
    """The whole command, on the articles told `times` over, each time twenty years on and short of some words."""
    count, chance = 0, random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        with (archive := Path(folder, "archive.jsonl")).open("w") as file:
            for turn in range(times):
                for row in read_rows(shared / "data/other/articles.jsonl.xz"):
                    count += 1
                    when = datetime.fromisoformat(row["time"]) + timedelta(days=7305 * turn)
                    retold = {"id": f"{turn}-{row['id']}", "time": when.isoformat(), "url": ""}
                    if turn:  # or it would pass as a copy, which is quick to place
                        retold["text"] = " ".join(word for word in row["text"].split(" ") if chance.random() > 0.1)
                    print(json.dumps(row | retold), file=file)
        for method in METHODS:
            command = [sys.executable, "-m", "firststory", "cluster", "--method", method]
            subprocess.run([*command, SAMPLE], stdout=subprocess.DEVNULL, check=True)  # so that no compiling is timed
            start = time.perf_counter()
            _, status, usage = os.wait4(subprocess.Popen([*command, archive], stdout=subprocess.DEVNULL).pid, 0)
            if status:
                sys.exit(f"{method} failed")
            print(
                f"{method:8} {count:8,} stories  {time.perf_counter() - start:6.1f} s wall  "
                f"{usage.ru_utime + usage.ru_stime:6.1f} s CPU  {usage.ru_maxrss / 1024:6,.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[2] not in ("accuracy", "speed"):
        sys.exit(__doc__)
    {"accuracy": accuracy, "speed": speed}[sys.argv[2]](Path(sys.argv[1]), *map(int, sys.argv[3:]))
