"""Changes to what a detector remembers, made between stories."""

import numpy as np

from firststory.detection.arrays import EVENT, NONE, STORYLINE
from firststory.detection.memory import Workspace
from firststory.kernels.compiler import Array, grown


def group_rows(workspace: Workspace, events: list[int], storylines: list[int | None]) -> list[int]:
    """The rows of events by their ids, opening those that are not remembered in the storylines given."""
    groups = workspace.memory.groups[: workspace.state["groups"]]
    wanted = np.flatnonzero(np.isin(groups["id"], [*events, *filter(None, storylines)]))
    known = {(int(groups[row]["id"]), bool(groups[row]["storyline"] != NONE)): int(row) for row in wanted}
    for event, storyline in zip(events, storylines, strict=True):
        if (event, True) not in known:
            parent = (storyline or event, False)
            if parent not in known:
                known[parent] = _open(workspace, parent[0], NONE)
            known[event, True] = _open(workspace, event, known[parent])
    return [known[event, True] for event in events]


def _open(workspace: Workspace, group_id: int, storyline: int) -> int:
    state = workspace.state
    row = int(state["groups"])
    workspace.memory = workspace.memory._replace(groups=grown(workspace.memory.groups, row + 1))
    workspace.memory.groups[row] = (group_id, 0.0, 0, NONE, NONE, storyline)
    state["groups"], state["next_event"] = row + 1, max(state["next_event"], group_id + 1)
    return row


def move(workspace: Workspace, rows: Array, event: int) -> None:
    """Put the stories in the event with this row of `groups`, or in none."""
    stories, groups = workspace.memory.stories[: workspace.rows], workspace.memory.groups
    before, were_members = stories["group"][rows], stories["member"][rows]
    after = (event, NONE if event == NONE else groups[event]["storyline"])
    stories["group"][rows] = after
    stories["member"][rows] &= event != NONE
    for level in (EVENT, STORYLINE):
        np.subtract.at(groups["size"], before[were_members, level], 1)
        if event != NONE:
            groups["size"][after[level]] += were_members.sum()
    _promote_parted_repeats(workspace)
    for level in (EVENT, STORYLINE):
        for group in {*before[:, level].tolist(), after[level]} - {NONE}:
            _relink(workspace, group, level)


def forget(workspace: Workspace, rows: Array) -> None:
    memory = workspace.memory
    for row in rows.tolist():
        story = memory.stories[row]
        features = memory.features[story["first"] : story["stop"]]
        memory.terms["count"][features["term"]] = np.maximum(memory.terms["count"][features["term"]] - 1, 0)
        features[:], memory.digests[row : row + 1], story["facts"][:] = 0, 0, 0
        story["stop"], story["source"], workspace.ids[row] = story["first"], 0, None
    workspace.state["counted"] -= len(rows)
    workspace.state["index_is_stale"] = True
    move(workspace, rows, NONE)


def _promote_parted_repeats(workspace: Workspace) -> None:
    """A repeat whose original is forgotten, or is now in another event, must stand for itself."""
    stories, base = workspace.memory.stories[: workspace.rows], workspace.state["base"]
    events = stories["group"][:, EVENT]
    repeats = np.flatnonzero((stories["original"] >= base + workspace.oldest_row) & (events != NONE))
    parted = repeats[events[repeats] != events[stories["original"][repeats] - base]]
    promoted = parted[~stories["member"][parted]]
    stories["original"][parted], stories["member"][promoted] = NONE, True
    np.add.at(workspace.memory.groups["size"], stories["group"][promoted].ravel(), 1)
    workspace.state["index_is_stale"] |= len(promoted) > 0


def _relink(workspace: Workspace, row: int, level: int) -> None:
    stories, group, oldest = (
        workspace.memory.stories[: workspace.rows],
        workspace.memory.groups[row],
        workspace.oldest_row,
    )
    members = oldest + np.flatnonzero(((stories["group"][:, level] == row) & stories["member"])[oldest:])
    positions = np.append(NONE, members + workspace.state["base"])
    stories["previous"][members, level], group["newest"] = positions[:-1], positions[-1]
    if len(members) and group["size"] == len(members):  # else it began before the window, and that stands
        group["first"], group["since"] = positions[1], stories["time"][members[0]]
