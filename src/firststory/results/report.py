"""A clustering as HTML: a page that needs no other file, and what a notebook shows. All text is escaped."""

import base64
import hashlib
from collections.abc import Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from firststory.clustering.method import EVENT, STORYLINE
from firststory.core.story import Story
from firststory.core.wording import period, shortened, shown_link
from firststory.results.tree import STORY, Cluster

if TYPE_CHECKING:
    from firststory.results.clustering import Clustering

FOLDER = Path(__file__).with_name("templates")
SHOWN_CLUSTERS, SHOWN_PARTS, SHOWN_STORIES, TABLE_ROWS = 100, 12, 30, 15
MOST_BARS = 48
STRAY_SHARE = 0.002
"""So few stories at either end do not stretch the time axis: their dates are often wrong."""


def page(clustering: "Clustering") -> str:
    style, script = ((FOLDER / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    clusters = clustering.cut(top_level(clustering.root))[:SHOWN_CLUSTERS]
    clustering.root.tree.summarize(_with_branches(clusters))
    return _render("report.html", clustering.root, style=style, script=script, digest=digest, method=clustering.method)


def corpus_table(clustering: "Clustering") -> str:
    return _render("table.html", clustering.root)


def card(cluster: Cluster) -> str:
    return _render("card.html", cluster.tree.root, cluster=cluster)


def top_level(root: Cluster) -> str:
    """Storylines, unless each is only one event."""
    ids = root.tree.ids
    return EVENT if (ids[EVENT] == ids[STORYLINE]).all() else STORYLINE


def time_axis(root: Cluster, most_bars: int) -> tuple[date, date, int] | None:
    """The period that every histogram spans, and its number of bars. None if it is too short to draw."""
    days = sorted(story.time.date() for story in root.outlines if story.time)
    if not days:
        return None
    stray = int(len(days) * STRAY_SHARE)
    first, last = days[stray], days[-1 - stray]
    length = (last - first).days + 1
    return (first, last, -(-length // -(-length // most_bars))) if length > 1 else None


def _render(template: str, root: Cluster, **values: Any) -> str:
    axis, level = time_axis(root, MOST_BARS), top_level(root)
    return _environment().get_template(template).render(root=root, axis=axis, level=level, **values)


def _branches(cluster: Cluster) -> list[Cluster]:
    """Its parts that have several stories."""
    return [part for part in cluster.zoom_in() if part.level != STORY and part.size > 1][:SHOWN_PARTS]


def _with_branches(clusters: list[Cluster]) -> Iterator[Cluster]:
    for cluster in clusters:
        yield cluster
        yield from _with_branches(_branches(cluster))


def _loose(cluster: Cluster, branches: list[Cluster]) -> tuple[list[Story], int]:
    """The first of its stories that are in none of these branches, and how many more there are."""
    taken = {at for branch in branches for at in branch.members.tolist()}
    loose = [at for at in cluster.members.tolist() if at not in taken]
    return cluster.tree.archive.take(loose[:SHOWN_STORIES]), len(loose[SHOWN_STORIES:])


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"link": shown_link, "shortened": shortened, "grouped": "{:,}".format}
    environment.globals |= {"period": period, "branches": _branches, "loose": _loose}
    environment.globals |= {"SHOWN_CLUSTERS": SHOWN_CLUSTERS, "TABLE_ROWS": TABLE_ROWS}
    return environment
