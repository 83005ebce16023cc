"""CPU time to read a story, the check of order included: python benchmarks/reading.py FILE..."""

import sys
import time

from firststory.files import read_batches


def microseconds_per_story(path: str) -> float:
    start = time.process_time()
    stories = sum(map(len, read_batches([path])))
    return (time.process_time() - start) / stories * 1e6


if __name__ == "__main__":
    for path in sys.argv[1:]:
        print(f"{path}: {min(microseconds_per_story(path) for _ in range(3)):.1f} µs a story")
