"""The tree of named levels as JSON, made a few storylines at a time."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from firststory.results.descriptions import Description, describe
from firststory.results.tree import STORY, Cluster, Tree

STORIES_AT_ONCE = 2000


class _Branch(NamedTuple):
    cluster: Cluster
    children: "list[_Branch] | None"
    """None at the finest level."""

    def clusters(self) -> Iterator[Cluster]:
        yield self.cluster
        for child in self.children or ():
            yield from child.clusters()


def json_pieces(tree: Tree) -> Iterator[str]:
    """Every cluster has its summary, and those of the finest level list the ids of their stories."""
    top, *below = (level for level in reversed(tree.levels) if level != STORY)
    yield json.dumps(_fields(tree.root, tree.root.summary) | {"children": []}).removesuffix("]}")
    separator = ""
    for clusters in _batches(tree.root.parts(top)):
        branches = [_branch(cluster, below) for cluster in clusters]
        distinct = list(dict.fromkeys(cluster for branch in branches for cluster in branch.clusters()))
        described = describe([cluster.members for cluster in distinct], tree.archive, tree.analyzer)
        summaries = dict(zip(distinct, described, strict=True))
        yield separator + json.dumps([_node(branch, summaries) for branch in branches])[1:-1]
        separator = ", "
    yield "]}"


def _batches(clusters: Iterable[Cluster]) -> Iterator[list[Cluster]]:
    batch, stories = [], 0
    for cluster in clusters:
        batch.append(cluster)
        if (stories := stories + cluster.size) >= STORIES_AT_ONCE:
            yield batch
            batch, stories = [], 0
    if batch:
        yield batch


def _branch(cluster: Cluster, below: list[str]) -> _Branch:
    return _Branch(cluster, [_branch(part, below[1:]) for part in cluster.parts(below[0])] if below else None)


def _fields(cluster: Cluster, summary: Description) -> dict[str, Any]:
    return {"level": cluster.level, "id": cluster.id, "size": cluster.size, **summary.to_dict()}


def _node(branch: _Branch, summaries: Mapping[Cluster, Description]) -> dict[str, Any]:
    fields = _fields(branch.cluster, summaries[branch.cluster])
    if branch.children is None:
        return fields | {"stories": branch.cluster.ids}
    return fields | {"children": [_node(child, summaries) for child in branch.children]}
