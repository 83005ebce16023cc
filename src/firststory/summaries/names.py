"""Who is who in a group of stories: each person and organisation once, however its name is written."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from firststory.analysis.mentions import EntityKind
from firststory.analysis.names.forms import Form, form_of, short_keys
from firststory.analysis.names.spellings import case_endings, loose_key

FULL_NAME_SHARE = 0.1
"""An entity goes by its full name only if that is at least this common beside its surname. It may be a relative's."""
LEAD = 2
"""A short form stands for a name that is at least this many times as common as all the others that it could mean."""


class Mention(NamedTuple):
    """A story's fullest form of a name."""

    text: str
    kind: EntityKind
    lang: str


class Entity(NamedTuple):
    name: str
    kind: EntityKind
    stories: int
    spellings: tuple[str, ...]
    """The commonest first."""


@dataclass(eq=False, slots=True)
class _Group:
    """Mentions that are known to be of one entity."""

    mentions: Counter[Mention] = field(default_factory=Counter)
    stories: set[int] = field(default_factory=set)
    forms: dict[Mention, Form] = field(default_factory=dict)
    merged_into: "_Group | None" = None

    def root(self) -> "_Group":
        group = self
        while group.merged_into:
            group = group.merged_into
        return group

    def take(self, other: "_Group") -> None:
        self.mentions.update(other.mentions)
        self.stories |= other.stories
        self.forms |= other.forms
        other.merged_into = self

    def full_mentions(self) -> Counter[Mention]:
        """Those of several words, unless they are rare."""
        full = Counter({one: count for one, count in self.mentions.items() if len(self.forms[one].words) > 1})
        return self.mentions if _is_rare(full.total(), self.mentions.total() - full.total()) else full

    def kind(self) -> EntityKind:
        """The tagger knows more about a full name than about one word."""
        votes: Counter[EntityKind] = Counter()
        for mention, count in self.full_mentions().items():
            votes[mention.kind] += count
        return max(votes, key=lambda kind: (votes[kind], -kind))


def entities_of(stories: Sequence[Sequence[Mention]]) -> list[Entity]:
    """Those that most stories name first. A surname that could as well mean two people counts for neither."""
    groups = _same_names(stories)
    kept = _with_short_forms(groups)
    found = (Entity(_usual_name(group), group.kind(), len(group.stories), _spellings(group)) for group in kept)
    return sorted(found, key=lambda entity: -entity.stories)


def leads(count: int, others: int) -> bool:
    return count >= LEAD * others


def _same_names(stories: Sequence[Sequence[Mention]]) -> list[_Group]:
    """Join the spellings and the cases of each name."""
    by_mention: dict[Mention, _Group] = defaultdict(_Group)
    for number, story in enumerate(stories):
        for mention in dict.fromkeys(story):
            by_mention[mention].mentions[mention] += 1
            by_mention[mention].stories.add(number)
    # What a language without cases writes so has no ending: Meta is not a case of Met.
    plain = {mention.text for mention in by_mention if not case_endings(mention.lang)}
    by_key: dict[str, _Group] = {}
    for mention, group in by_mention.items():
        form = group.forms[mention] = form_of(mention.text, "" if mention.text in plain else mention.lang)
        for key in map(loose_key, form.own):
            if (earlier := by_key.setdefault(key, group).root()) is not group.root():
                earlier.take(group.root())
    return [group for mention, group in by_mention.items() if not group.merged_into and group.forms[mention].own]


def _with_short_forms(groups: list[_Group]) -> list[_Group]:
    """Add each name to the fuller one that it stands for, the longest names first."""
    meanings: dict[str, list[_Group]] = defaultdict(list)
    sizes = {group: len(group.stories) for group in groups}
    kept = []
    for group in sorted(groups, key=lambda group: [-length for length in _length(group)]):
        kind, own = group.kind(), {loose_key(key) for form in group.forms.values() for key in form.own}
        shorter = {key for one in group.mentions for key in short_keys(one.text, one.lang, kind == EntityKind.PERSON)}
        offers = [one for key in sorted(own) for one in meanings.get(key, ())]
        # A rare name does not make one of two common ones: Trump-Xi.
        roots = dict.fromkeys(
            one.root() for one in offers if not _is_rare(sizes[one], min(sizes[group], len(one.root().stories)))
        )
        fuller = [one for one in roots if _may_stand_for(group, kind, one)]
        for key in shorter:
            meanings[loose_key(key)].append(group)
        best = max(fuller, key=lambda one: len(one.stories), default=None)
        if best and leads(len(best.stories), sum(len(one.stories) for one in fuller if one is not best)):
            best.take(group)
        elif not (best and _length(group)[0] == 1 and _could_well_mean(group, best)):
            kept.append(group)
    return sorted(kept, key=lambda group: min(group.stories))


def _is_rare(count: int, beside: int) -> bool:
    return count < FULL_NAME_SHARE * beside


def _could_well_mean(short: _Group, full: _Group) -> bool:
    return full.kind() == EntityKind.PERSON and not _is_rare(len(full.stories), len(short.stories))


def _length(group: _Group) -> tuple[int, int]:
    """In words, and then in letters, so that John comes before J, and Charles III before Charles."""
    return max((len(form.words), len(mention.text)) for mention, form in group.forms.items())


def _may_stand_for(short: _Group, kind: EntityKind, full: _Group) -> bool:
    if full.kind() != EntityKind.PERSON:
        return kind != EntityKind.PERSON  # Trump is not the Trump Organization
    return kind == EntityKind.PERSON or _could_well_mean(short, full)


def _usual_name(group: _Group) -> str:
    """The commonest full spelling, where a plain form has the votes of its cases too."""
    full, votes, cases = group.full_mentions(), Counter[str](), Counter[str]()
    for mention, count in full.items():
        cases.update(dict.fromkeys(group.forms[mention].own[1:], count))
        votes[mention.text] += count
    written = {mention.text: group.forms[mention].own[0] for mention in full}
    return max(votes, key=lambda text: (not _is_shouted(text), votes[text] + cases[written[text]]))


def _is_shouted(text: str) -> bool:
    return text.isupper() and " " in text


def _spellings(group: _Group) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mention.text for mention, _ in group.mentions.most_common()))
