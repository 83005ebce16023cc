"""Rebuild the cross-encoder's adapter: `python tools/fit_cross_encoder.py STREAM...`. It needs PyTorch.

It learns from the pairs that it will meet: each story beside the candidates that the linker could not rule out.
"""

import random
import sys

import lora

import firststory
from firststory.clustering.hindsight.passes import link_both_ways
from firststory.core.batches import batched
from firststory.detection import snapshot
from firststory.detection.cross_encoder import ADAPTER, FORMAT, passage_of
from firststory.detection.detector import Detector
from firststory.training.augmentation.vectors import VariedEncoder
from firststory.training.examples import label_of

LEAST_LOG_ODDS, MOST_PAIRS = -3.3, 2000
COPY_CHARACTERS = 60


def pairs_of(file: str, encoder: VariedEncoder, rng: random.Random) -> list[list[firststory.Story]]:
    stream = list(firststory.read(file))
    batches = encoder.add_vectors(list(map(Detector().analyze, batched(stream))), distorted=False)
    links = link_both_ways(batches, {"encoder": "vectors"}).links
    linked = {tuple(sorted(link)) for link in links[links["log_odds"] > LEAST_LOG_ODDS][["story", "other"]].tolist()}
    pairs = [
        rng.sample(pair, 2)
        for pair in ([stream[one], stream[other]] for one, other in sorted(linked))
        if all(story.lang == "en" and story.event is not None for story in pair)
        and len({passage_of(story)[:COPY_CHARACTERS] for story in pair}) == 2
    ]
    return rng.sample(pairs, min(len(pairs), MOST_PAIRS))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    rng, encoder = random.Random(0), VariedEncoder("multilingual", 0)
    pairs = [pair for file in sys.argv[1:] for pair in pairs_of(file, encoder, rng)]
    rng.shuffle(pairs)
    labels = [tuple(label_of(one, level) == label_of(other, level) for level in range(2)) for one, other in pairs]
    adapter = lora.fit([(passage_of(one), passage_of(other)) for one, other in pairs], labels, rng)
    snapshot.write(ADAPTER, "adapter", FORMAT, {}, adapter)
