import json
import re
import unicodedata
from datetime import date

import pytest

from firststory.analysis.analyzer import Analyzer
from firststory.analysis.annotations import analyze, analyze_batches
from firststory.analysis.evidence import NAME, PLACE, TIME
from firststory.core.errors import OptionError
from firststory.files import as_stories

STORM = {
    "id": "storm",
    "time": "2027-01-01T09:00:00Z",
    "title": "Storm shuts port in Lisbon, says Inês Carvalho",
    "text": "The port of Lisbon closed on Tuesday. Storms are rare, Carvalho told the Red Cross Society.",
}
FINNISH = {"time": "2027-01-01", "text": "Pääministeri Petteri Orpo vieraili eilen Helsingissä ja puhui myrskystä."}


def meaning(found):
    return (
        [(term.stem, term.ranks) for term in found.terms],
        [(name.kind, name.rank) for name in found.names],
        [place.id for place in found.places],
        [(time.first_day, time.last_day) for time in found.times],
    )


def test_all_four_classes():
    (found,) = analyze([STORM])
    assert (found.id, found.lang) == ("storm", "en")
    assert found.terms[0].to_dict() == {"stem": "port", "text": "port", "count": 2, "ranks": [1, 1], "rank_score": 2}
    assert next(term for term in found.terms if term.stem == "storm").ranks == (1, 2)
    assert [(name.text, name.kind, name.name) for name in found.names] == [
        ("Inês Carvalho", "person", "Inês Carvalho"),
        ("Carvalho", "person", "Inês Carvalho"),
        ("Red Cross Society", "organisation", "Red Cross Society"),
    ]
    assert (found.main_place.label, found.main_place.country) == ("Lisbon, Portugal", "PT")
    assert [(time.text, time.first_day) for time in found.times] == [("Tuesday", date(2026, 12, 29))]
    for mention in (*found.names, *found.places, *found.times):
        assert STORM[mention.field][mention.start : mention.end] == mention.text


def test_rank_scores_are_those_of_the_paper():
    (found,) = analyze(["Go on. " * 7 + "Eighth one. Ninth one."], lang="en")
    scores = {term.text: term.rank_score for term in found.terms}
    assert (round(scores["eighth"], 3), round(scores["ninth"], 3)) == (0.237, 0.218)


@pytest.mark.parametrize(
    "change",
    [
        {"text": STORM["text"].replace("Lisbon", "Lis\xadbon").replace("Carvalho", "Car\xadvalho")},
        {"title": unicodedata.normalize("NFD", STORM["title"])},
        {"title": STORM["title"].upper()},
        {"title": STORM["title"].title()},
    ],
)
def test_soft_hyphens_decomposed_accents_and_headline_case_read_as_the_clean_text(change):
    clean, changed = analyze([STORM, STORM | change])
    assert meaning(changed) == meaning(clean)


def test_stories_keep_their_order_across_languages_and_batches_and_are_numbered_if_need_be():
    rows = [FINNISH, STORM, FINNISH | {"id": 0}, {"text": STORM["text"]}]
    together = analyze(rows)
    assert [(found.id, found.lang) for found in together] == [(1, "fi"), ("storm", "en"), (0, "fi"), (4, "en")]
    singly = analyze_batches(([story] for story in as_stories(rows)), Analyzer())
    assert [found for (found,) in singly] == together


def test_today_is_the_day_in_the_storys_own_zone():
    (found,) = analyze([{"time": "2027-01-01T23:30:00-08:00", "text": "The plant closed today."}])
    assert found.times[0].first_day == date(2027, 1, 1)


@pytest.mark.parametrize(
    "text",
    ["", " \n", "1234567890" * 100_000, "1 " * 100_000, "a" * 1_000_000, "A" * 1_000_000, "Aa " * 100_000, "\ud800\0"],
    ids=lambda text: ascii(text[:12]),
)
def test_odd_text_gives_an_ordinary_result(text):
    (found,) = analyze([{"text": text}], lang="en")
    assert (found.places, found.times, found.main_place) == ((), (), None)
    assert len(found.terms) <= 1
    assert json.loads(json.dumps(found.to_dict()))["id"] == 1


def test_no_stories():
    assert analyze([]) == []


def test_lang_overrules_the_stories_and_must_be_known():
    assert analyze([STORM | {"lang": "en"}], lang="pt-BR")[0].lang == "pt"
    with pytest.raises(OptionError, match="'Zorvanian' names no language"):
        analyze([STORM], lang="Zorvanian")


def test_results_cannot_be_changed():
    (found,) = analyze([STORM])
    for record, field in ((found, "id"), (found, "names"), (found.names[0], "text")):
        with pytest.raises(AttributeError):
            setattr(record, field, "other")


def test_own_places():
    own = [{"name": "Mount Zorva", "kind": "mountain", "parent": "Portugal", "lat": 40.3, "lon": -7.6}]
    (found,) = analyze(["Two climbers are missing on Mount Zorva."], places=own)
    assert (found.main_place.name, found.main_place.country) == ("Mount Zorva", "PT")


def test_own_tagger_supplies_names_and_places_which_are_tied_and_resolved():
    labels = {"rui vaz": "PERSON", "vaz": "per", "porto": "GPE", "zorvania": "GPE", "tuesday": "DATE"}

    def tagger(text, lang):
        assert lang == "en"
        return [(*found.span(), labels[found[0]]) for found in re.finditer("|".join(labels), text)][::-1]

    text = "on tuesday rui vaz left porto for zorvania, and vaz met Angela Merkel in Berlin"
    (found,) = analyze([{"text": text, "time": "2027-01-01"}], lang="en", tagger=tagger)
    assert [(name.text, name.name) for name in found.names] == [("rui vaz", "rui vaz"), ("vaz", "rui vaz")]
    assert [place.label for place in found.places] == ["Porto, Portugal"]
    assert len(found.times) == 1


@pytest.mark.parametrize("spans", [None, [(0, 99, "ORG")], [(3, 3, "ORG")], [(0, 3)], [(0.5, 3, "ORG")], [(0, 3, 7)]])
def test_a_taggers_broken_output_is_refused(spans):
    with pytest.raises(OptionError, match="the tagger"):
        analyze(["Some text"], tagger=lambda text, lang: spans)


def test_the_detectors_evidence_comes_from_the_same_spans():
    analyzer = Analyzer()
    entries = analyzer.evidence(list(as_stories([FINNISH, STORM]))).of(1)
    assert [analyzer.gazetteer[row].label for row in entries["low"][entries["kind"] == PLACE]] == ["Lisbon, Portugal"]
    assert entries["low"][entries["kind"] == TIME].tolist() == [date(2026, 12, 29).toordinal()]
    assert entries["count"][entries["kind"] == NAME].max() == 2
