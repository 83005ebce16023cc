"""What the gazetteer says about one place."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Place:
    id: str
    """Such as "geonames:2267057". Unlike a row, it survives a rebuild of the gazetteer."""
    name: str
    kind: str
    country: str
    """ISO 3166 alpha-2, or empty for a place that is not within one country."""
    lat: float
    lon: float
    population: int
    path: tuple[str, ...]
    """The names of the places that hold it, outermost first."""
    label: str
    """The name for a reader: "Lisbon, Portugal"."""
