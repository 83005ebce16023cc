"""Fit the model of a story's countries: `python tools/fit_countries.py UNLABELLED LABELLED... [--validate]`.

A first network, which knows only places and listed names, labels the unlabelled stories. Cues are counted on those and
on the labelled ones. The final network learns from the labelled streams, each seen through tables that lack its days.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from countries.listed import listed_cues
from countries.tables import CueCounts
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.countries.associations import NAME, WORD, Associations
from firststory.analysis.countries.clues import Candidates, FactReader, Facts, candidates_of
from firststory.analysis.countries.model import Model, Network
from firststory.analysis.places.tables import NOWHERE
from firststory.files import as_stories, read_rows

FOLDS, NETWORKS, BATCH = 4, 5, 4000
LABELLED_WEIGHT = 3
NEARBY_DAYS = 3
"""Stories this near to a stream tell of its events, which the tables will not know of later news."""


def facts_of(rows, analyzer, codes):
    reader, parts = FactReader(analyzer.gazetteer, codes), []
    for start in range(0, len(rows), BATCH):
        stories = list(as_stories(rows[start : start + BATCH]))
        parts.append(facts := reader.facts(stories, analyzer.evidence(stories)))
        facts.mentions["story"] += start
        facts.cues["story"] += start
    return Facts(*map(np.concatenate, zip(*parts, strict=True)))


def part_of(facts, stories):
    numbers = np.full(len(facts.homes), NOWHERE)
    numbers[stories] = np.arange(len(stories))
    tables = [table.compress(numbers[table["story"]] != NOWHERE) for table in (facts.mentions, facts.cues)]
    for table in tables:
        table["story"] = numbers[table["story"]]
    return Facts(*tables, *(column[stories] for column in facts[2:]))


def disguised(facts, main, rng):
    """Stand-ins for news that the streams lack: of unknown publishers, with bare titles, and in unfamiliar languages.

    The last are like a national press: seldom without a country, and often about that of their language.
    """
    anonymous, bare, foreign, rare, at_home = rng.random((5, len(main))) < [[0.7], [0.3], [0.5], [0.2], [0.6]]
    foreign &= (main != NOWHERE) | rare
    mentions, cues = facts.mentions.copy(), facts.cues.copy()
    for table in (mentions, cues):
        table["in_title"] &= ~bare[table["story"]]
    mentions["sentence"] += 2 * bare[mentions["story"]]
    unseen = (cues["kind"] == WORD) | ((cues["kind"] == NAME) & (cues["key"] % 2 == 0))
    cues["key"][foreign[cues["story"]] & unseen] = 0
    homes = np.where((main != NOWHERE) & (rng.random(len(main)) < 0.4), main, facts.publishers)
    homes = np.where(foreign & at_home & (facts.homes == NOWHERE), homes, facts.homes)
    publishers = np.where(anonymous, NOWHERE, np.where(homes == NOWHERE, facts.publishers, homes))
    return Facts(mentions, cues, publishers, homes)


def joined(parts):
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


def fit(candidates, about, main, networks):
    """Several networks side by side make one, whose log-odds are their mean."""
    stories, countries, clues, _ = candidates
    targets = np.column_stack([about[stories, countries], main[stories] == countries])
    centre, scale = clues.mean(axis=0), clues.std(axis=0) + 0.05
    inputs, hidden, output = ((clues - centre) / scale).astype(np.float32), [], []
    for seed in range(networks):
        net = MLPClassifier((48,), alpha=0.1, batch_size=512, learning_rate_init=0.002, max_iter=14, random_state=seed)
        net.fit(inputs, targets)
        weights = net.coefs_[0] / scale[:, None]
        hidden.append(np.vstack([weights, net.intercepts_[0] - centre @ weights]))
        output.append(np.vstack([net.coefs_[1], net.intercepts_[1]]) / networks)
    return Network(np.hstack(hidden), np.vstack([*(one[:-1] for one in output), sum(one[-1] for one in output)]))


def validate(paths, members, plain, examples, about, main):
    """Print each stream's F1, and how often its main country is right, by networks fitted to the other folds."""
    for fold in range(FOLDS):
        others = joined([one for number, one in enumerate(examples) if number % FOLDS != fold])
        network = fit(others, about, main, NETWORKS)
        for path, stories, candidates in list(zip(paths, members, plain, strict=True))[fold::FOLDS]:
            chosen = network.choose(candidates, stories[-1] + 1)
            right, given = (sum(about[at, chosen[at]].sum() for at in stories), sum(map(len, chosen)))
            first = np.mean([chosen[at][:1] == [main[at]] for at in stories if main[at] != NOWHERE])
            print(f"{path.name:28} F1 {2 * right / (given + about[stories].sum()):.3f}, main country {first:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unlabelled", type=Path)
    parser.add_argument("labelled", type=Path, nargs="+")
    parser.add_argument("--validate", action="store_true", help="also print figures from cross-validation")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)  # few passes are meant: more would overfit

    rows, members, ids = [], [], set()
    for path in arguments.labelled:
        stream = list(read_rows(path))
        news = [row for row in stream if row["gold"]["kind"] != "filler"]
        members.append(np.arange(len(rows), len(rows) + len(news)))
        rows += news
        ids.update(row["id"] for row in stream)
    labelled = np.arange(len(rows))
    rows += [row for row in read_rows(arguments.unlabelled) if row["id"] not in ids]
    unlabelled, days = np.arange(len(labelled), len(rows)), np.array([row["time"][:10] for row in rows], "M8[D]")

    analyzer = Analyzer()
    codes = sorted(analyzer.gazetteer.countries)
    facts, listed = facts_of(rows, analyzer, codes), listed_cues(analyzer, codes)
    about, first = np.zeros((len(rows), len(codes)), bool), np.full(len(rows), NOWHERE)
    for at in labelled:
        if gold := [codes.index(code) for code in rows[at]["gold"]["countries"] if code in codes]:
            about[at, gold], first[at] = True, gold[0]

    unlearned = Associations.unlearned(listed)
    network = fit(candidates_of(part_of(facts, labelled), unlearned), about, first, 1)
    guesses = network.choose(candidates_of(part_of(facts, unlabelled), unlearned), len(unlabelled))
    for at, countries in zip(unlabelled, guesses, strict=True):
        about[at, countries] = True
    counts = CueCounts(facts, facts.homes, about, np.where(np.arange(len(rows)) < len(labelled), LABELLED_WEIGHT, 1.0))

    scores = [counts.scores(np.setdiff1d(labelled, np.concatenate(members[fold::FOLDS]))) for fold in range(FOLDS)]
    plain, examples, rng = [], [], np.random.default_rng(0)
    for number, stories in enumerate(members):
        nearby = (days >= days[stories].min() - NEARBY_DAYS) & (days <= days[stories].max() + NEARBY_DAYS)
        known = Associations(*counts.shares(np.flatnonzero(nearby)), *scores[number % FOLDS], listed)
        own = part_of(facts, stories)
        both = [candidates_of(some, known) for some in (own, disguised(own, first[stories], rng))]
        both = [one._replace(stories=stories[one.stories]) for one in both]
        plain.append(both[0])
        examples.append(joined(both))
    if arguments.validate:
        validate(arguments.labelled, members, plain, examples, about, first)
    associations = Associations(*counts.shares([]), *counts.scores(labelled), listed)
    Model(codes, associations, fit(joined(examples), about, first, NETWORKS)).save()


if __name__ == "__main__":
    main()
