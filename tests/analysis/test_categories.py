"""The stories are invented."""

import numpy as np
import pytest

import firststory
from firststory.analysis.analyzer import Analyzer
from firststory.analysis.categories.classifier import Classifier
from firststory.analysis.categories.features import features_of
from firststory.analysis.categories.model import SUBJECT, Model, shipped
from firststory.analysis.categories.taxonomy import SUBJECTS, Categories
from firststory.core.story import Story


def analysed(title, text="", lang=""):
    return firststory.analyze([{"title": title, "text": text, "lang": lang}])[0]


@pytest.mark.parametrize(
    ("title", "kind", "subject"),
    [
        ("Earthquake kills twelve and traps dozens in Chile", "report", "disaster"),
        ("Man jailed for life over murder of neighbour", "report", "crime"),
        ("Why the opposition cannot win this election. An essay", "comment", "politics"),
        ("The Morning Briefing: your Tuesday newsletter on the election", "roundup", "politics"),
        ("An easy recipe for tomato soup with garlic bread", "filler", "lifestyle"),
        ("Piłkarze Legii wygrali mecz w lidze", "report", "sport"),
    ],
)
def test_a_story_has_a_kind_and_a_subject(title, kind, subject):
    record = analysed(title).to_dict()
    assert (record["kind"], record["subject"]) == (kind, subject)


@pytest.mark.parametrize(
    ("title", "industries"),
    [
        ("Volvo Cars recalls 90,000 vehicles over faulty brakes", ("cars",)),
        ("Steel mill in Tornio to cut 300 jobs", ("metals",)),
        ("Huta ograniczy produkcję stali", ("metals",)),
        ("Drugmaker halts trial of its cancer pill", ("pharma",)),
        ("Budget airline orders 40 Airbus jets", ("aviation",)),
        ("Banki podnoszą oprocentowanie lokat", ("banking",)),
        ("Opec agrees to cut oil output", ("energy",)),
        ("Cheese recalled over listeria, FDA says", ()),
        ("Man killed in car crash on motorway", ()),
        ("Heavy metal festival opens", ()),
        ("Olive oil prices soar", ()),
        ("Palm oil price surges", ()),
        ("Aluminium prices jump", ("metals",)),
        ("Families shelter under zinc roofs", ()),
        ("Israeli raid in West Bank kills three", ()),
    ],
)
def test_an_industry_is_found_by_meaning(title, industries):
    assert analysed(title).industries == industries


@pytest.mark.parametrize(
    "story", [{"title": "Terästehdas vähentää 300 työpaikkaa Torniossa"}, {"title": "地震で12人が死亡"}, {"title": ""}]
)
def test_all_is_unknown_in_another_language_or_without_words(story):
    assert Classifier().categories([Story(**story)]) == [Categories("unknown", "unknown", ())]


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Zappobet bonus code ZAP20 unlocks $175 bonus for Rams-Eagles", "filler"),
        ("Updated Zappobet promo code claims $200 offer for NBA games in Iowa", "filler"),
        ("Regulator fines bookmaker over adverts aimed at children", "report"),
    ],
)
def test_betting_codes_are_filler_and_news_of_betting_is_not(title, kind):
    assert analysed(title).kind == kind


def test_the_source_is_a_clue_but_never_the_only_one():
    stories = [Story(title="A look at the new season", source=source, lang="en") for source in ("", "pcgamer.com")]
    (group,) = Analyzer(tagged=False).split([*stories, Story(source="pcgamer.com", lang="en")])
    scored, (without, known) = shipped().scores(features_of(group.stories, group.words, group.tokens))
    arts = SUBJECTS.index("arts")
    assert (scored, known[SUBJECT][arts] > without[SUBJECT][arts]) == ([0, 1], True)


def test_german_gets_only_a_subject():
    found = analysed(
        "Bayern gewinnt das Finale", "Die Mannschaft schoss drei Tore, und der Trainer lobte sie.", lang="de"
    )
    assert (found.kind, found.subject) == ("unknown", "sport")


def test_only_the_lead_of_an_article_counts():
    lead = "The central bank raised interest rates again as inflation stayed high. " * 8
    assert analysed("Rates rise", lead + "The striker scored a goal in the cup final. " * 200).subject == "economy"


def test_categories_depend_on_the_story_alone(sample):
    stories = [Story(), *sample, Story(title="?")]
    together = Classifier().categories(stories)
    assert together == [one for story in stories for one in Classifier().categories([story])]
    assert together == [(one.kind, one.subject, one.industries) for one in firststory.analyze(stories)]


def test_a_saved_model_loads_unchanged(tmp_path):
    model = Model(*(array[:3] if array.ndim else array for array in vars(shipped()).values()))
    model.save(tmp_path / "model.npz")
    np.testing.assert_equal(vars(Model.load(tmp_path / "model.npz")), vars(model))


def test_a_headline_that_is_labelled_as_an_advert_is_filler():
    news = "Construction of harbour flats officially under way"
    labelled = [f"{news} - Sponsored Content", f"[Sponsored] {news}", f"Advertorial: {news}", f"{news} (paid post)"]
    others = [news, "Senator who sponsored the harbour law dies", "Minister says port attack was state-sponsored"]
    kinds = [one.kind for one in Classifier().categories([Story(id=1, title=title) for title in labelled + others])]
    assert [kind == "filler" for kind in kinds] == [True] * 4 + [False] * 3
