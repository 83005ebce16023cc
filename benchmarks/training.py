"""What `train` gains or loses in B-cubed F1 on each test stream, given some labels of its training stream.

python benchmarks/training.py ../shared
"""

import logging
import random
import sys
from dataclasses import replace
from pathlib import Path

import firststory

STREAMS = ("events/finnish", "events/headlines", "events/politics", "events/shootings", "storylines/chronicle")
FEW, MANY, WRONG_SHARE = 200, 1500, 0.3


def by_day(stories):
    """Labels of a user for whom each day's coverage is an event of its own."""
    return [replace(story, event=story.event and f"{story.event} {story.time:%j}") for story in stories]


def partly_wrong(stories):
    rng = random.Random(0)
    return [replace(one, event=rng.choice(stories).event) if rng.random() < WRONG_SHARE else one for one in stories]


def gain(used, tested):
    shipped, own = (firststory.detect(tested, model=model) for model in (None, firststory.train(used)))
    return firststory.evaluate(tested, own).b3_f1 - firststory.evaluate(tested, shipped).b3_f1


def main(shared):
    logging.getLogger("firststory").setLevel(logging.ERROR)
    print(f"| stream | {FEW} stories | {MANY:,} | {MANY:,}, {WRONG_SHARE:.0%} wrong | {MANY:,}, an event a day |")
    print("|---" * 5 + "|")
    for name in STREAMS:
        train, test = (list(firststory.read(shared / f"data/{name}-{part}.jsonl.xz")) for part in ("train", "test"))
        few, many = train[-FEW:], train[-MANY:]
        gains = gain(few, test), gain(many, test), gain(partly_wrong(many), test), gain(by_day(many), by_day(test))
        print(f"| {Path(name).name} |", *(f"{one:+z.3f} |" for one in gains), flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
