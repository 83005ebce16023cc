"""The learned weights of tracking: the linker's kind of network, over other clues."""

from pathlib import Path

from firststory.detection.linker.model import Model, parse_inputs
from firststory.tracking import features


class TrackingModel(Model):
    """It has one network."""

    KIND = "tracking model"
    INPUTS = features.INPUTS
    UNLISTED_INPUTS = parse_inputs(
        """examples_cosine:9 examples_cover:9 examples_clue:9 learned_cosine:9 learned_cover:9 learned_clue:9 unusual:2
        vector:2 vector_unusual:2 story_sizes:9 example_sizes:9 examples learned language_of_examples language_share
        quiet:2 age:2 seen"""
    )
    SHIPPED = Path(__file__).with_name("models")
