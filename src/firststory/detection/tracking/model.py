"""The learned weights of tracking: the linker's kind of network, over other clues."""

from pathlib import Path

from firststory.detection.linker.model import Model
from firststory.detection.linker.network import network_type
from firststory.detection.tracking.features import FEATURES


class TrackingModel(Model):
    """It has one network."""

    KIND = "tracking model"
    NETWORK = network_type(FEATURES)
    SHIPPED = Path(__file__).with_name("models")
