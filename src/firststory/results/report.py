"""A clustering as HTML: a page that needs no other file, and what a notebook shows. All text is escaped."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path

from firststory.clustering.method import EVENT, STORYLINE
from firststory.core.jinja import render
from firststory.core.story import Story
from firststory.results.tree import STORY, Cluster

FOLDER = Path(__file__).with_name("templates")
SHOWN_CLUSTERS, SHOWN_PARTS, SHOWN_STORIES, TABLE_ROWS = 100, 12, 30, 15


def page(root: Cluster, method: str, filler: bool) -> str:
    style, script = ((FOLDER / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    level = top_level(root)
    shown = root.tree.leading(root.parts(level), SHOWN_CLUSTERS, filler)
    root.tree.summarize(_with_branches(shown))
    values = {
        "style": style,
        "script": script,
        "digest": digest,
        "branches": _branches,
        "other_stories": _other_stories,
    }
    return render(
        "firststory.results", "report.html", root=root, level=level, method=method, shown=shown, filler=filler, **values
    )


def corpus_table(root: Cluster) -> str:
    return render("firststory.results", "table.html", root=root, level=top_level(root), most=TABLE_ROWS)


def top_level(root: Cluster) -> str:
    """Storylines, unless each is only one event."""
    ids = root.tree.ids
    return EVENT if (ids(EVENT) == ids(STORYLINE)).all() else STORYLINE


def _branches(cluster: Cluster) -> list[Cluster]:
    """Its parts that have several stories."""
    return [part for part in cluster.zoom_in()[:SHOWN_PARTS] if part.level != STORY and part.size > 1]


def _with_branches(clusters: list[Cluster]) -> Iterator[Cluster]:
    for cluster in clusters:
        yield cluster
        yield from _with_branches(_branches(cluster))


def _other_stories(cluster: Cluster, branches: list[Cluster]) -> tuple[list[Story], int]:
    """The first of its stories that are in none of these branches, and how many more there are."""
    taken = {at for branch in branches for at in branch.members.tolist()}
    others = [at for at in cluster.members.tolist() if at not in taken]
    return cluster.tree.archive.take(others[:SHOWN_STORIES]), len(others[SHOWN_STORIES:])
