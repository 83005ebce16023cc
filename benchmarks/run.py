"""Run the benchmarks in turn: python benchmarks/run.py ../shared [NAME...]

All of them take hours, and want a quiet machine. One that fails does not stop the others.
"""

import shlex
import subprocess
import sys
from pathlib import Path


def benchmarks(shared):
    """Each script with its arguments."""
    articles, feed_items = (f"{shared}/data/other/{name}.jsonl.xz" for name in ("articles", "rss-en"))
    special = {
        "accuracy": [[shared, "daily"], [shared, "events"]],
        "clustering": [[shared, part] for part in ("accuracy", "borders", "speed", "growth", "caller")],
        "evaluation": [[]],
        "makkonen": [[articles]],
        "monitor": [[feed_items]],
        "reading": [[articles, feed_items]],
        "web": [[feed_items]],
    }
    for script in sorted(Path(__file__).parent.glob("*.py")):
        if script.stem != "run" and '__name__ == "__main__"' in script.read_text(encoding="utf-8"):
            for arguments in special.get(script.stem, [[shared]]):
                yield script, arguments


def main(shared, *names):
    known = list(benchmarks(shared))
    stems = dict.fromkeys(script.stem for script, _ in known)
    if unknown := [name for name in names if name not in stems]:
        sys.exit(f"there is no benchmark {unknown[0]}. Choose from {', '.join(stems)}.")
    failed = []
    for script, arguments in known:
        if not names or script.stem in names:
            print(f"\n# {shlex.join([script.name, *arguments])}\n", flush=True)
            if subprocess.run([sys.executable, script, *arguments], check=False).returncode:
                failed.append(script.name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    if len(sys.argv) < 2 or not Path(sys.argv[1], "data").is_dir():
        sys.exit(__doc__)
    main(*sys.argv[1:])
