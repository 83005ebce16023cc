import json

import pytest
from streams import with_filler

from firststory.core.errors import OptionError

ADVERTS, QUAKE, STEEL = 1, 2, 3
"""The events, in order of arrival."""
REPORT = {
    "id": 9,
    "title": "Ohio regulator fines Zappobet and accuses it of misleading users before Sunday game, officials say",
    "source": "paper9.example",
    "time": "2026-03-09T08:09Z",
}


@pytest.fixture
def news(monitor):
    monitor.ingest(with_filler())
    assert [event.stories for event in monitor.all_events()] == [5, 2, 1]
    return monitor


def ids(records):
    return [record.id for record in records]


def test_the_store_keeps_the_categories_and_filters_by_them(news):
    story = news.story(8)
    assert (story.kind, story.subject, story.industries) == ("report", "labour", ("metals",))
    assert ids(news.search(subject="disasters")) == [7, 6]
    assert ids(news.search(subject="the metal industry")) == ids(news.search(subject="labour jobs")) == [8]
    assert ids(news.search(kind="report", subject="metals OR disaster")) == [8, 7, 6]
    assert ids(news.search(kind="Filler OR comment")) == ids(news.search(text="zappobet")) == [5, 4, 3, 2, 1]


def test_words_stand_in_only_where_the_model_does_not_know(monitor):
    finnish = {"id": 1, "title": "Tesla avaa uuden huoltokeskuksen Ouluun ensi keväänä", "lang": "fi"}
    monitor.ingest([finnish, {"id": 2, "title": "Film about the inventor Tesla wins an Oscar for its actor"}])
    assert ids(monitor.search(subject="cars")) == [1]
    assert [hit.reason for hit in monitor.watches.preview(subject="cars")] == ["mentions tesla; first report"]


@pytest.mark.parametrize("kind", ["advert", "report OR advert", "OR"])
def test_an_unknown_kind_is_refused(news, kind):
    with pytest.raises(OptionError, match="Choose from: report, comment"):
        news.watches.add(kind=kind)
    assert news.watches.all() == []


def test_filler_comes_last_in_lists_unless_asked_for(news):
    assert ids(news.events()) == ids(news.storylines()) == [QUAKE, STEEL, ADVERTS]
    assert [ids(news.events(limit=1, offset=at)) for at in range(4)] == [[QUAKE], [STEEL], [ADVERTS], []]
    assert ids(news.events(text="sunday")) == [QUAKE, ADVERTS]
    assert ids(news.events(kind="any")) == [ADVERTS, QUAKE, STEEL]


@pytest.mark.parametrize("period", [{"since": "2026-03-09"}, {"after": 0}])
def test_filler_is_in_no_digest_unless_asked_for(news, period):
    def told(**filters):
        digest = news.digest(**period, **filters)
        assert digest.new_events == len(digest.new)
        return [item.event.id for item in digest.new]

    assert (told(), told(text="sunday"), told(kind="filler")) == ([QUAKE, STEEL], [QUAKE], [ADVERTS])


def test_filler_is_not_on_the_front_page_or_the_map(news):
    assert "Zappobet" not in json.dumps(news.views.front_page().to_dict())
    assert sum(place.count for place in news.places()) == sum(place.count for place in news.places(kind="any")) - 1


def test_filler_raises_no_alert_unless_asked_for(monitor):
    plain, asked = monitor.watches.add(text="sunday"), monitor.watches.add(text="sunday", kind="filler")
    industry = monitor.watches.add(subject="the metal industry")
    alerts = monitor.ingest(with_filler(), alerts=True).alerts
    assert [(one.watch, one.event) for one in alerts] == [(asked.id, ADVERTS), (plain.id, QUAKE), (industry.id, STEEL)]
    assert alerts[-1].reason == "about metals; first report"
    assert [hit.event.id for hit in monitor.watches.preview(text="sunday")] == [QUAKE]


def test_a_follow_takes_filler_only_if_it_follows_filler(monitor):
    first, *others = with_filler()
    monitor.ingest([first])
    pasted, stored = monitor.watches.follow(texts=first["title"]), monitor.watches.follow(examples=1)
    of_report = monitor.watches.follow(texts=REPORT["title"])
    monitor.ingest([*others, REPORT])
    taken = [set(ids(monitor.search(watch=follow.id))) - {REPORT["id"]} for follow in (pasted, stored, of_report)]
    assert taken == [{1, 2, 3, 4, 5}, {1, 2, 3, 4, 5}, set()]


def test_a_revision_is_classified_again(news):
    assert news.ingest(
        [
            with_filler()[7]
            | {
                "title": "Airline in Tornio to cut 300 jobs",
                "text": "The airline told its pilots and their union of the layoffs.",
            }
        ]
    ).revised
    assert (ids(news.search(subject="metals")), ids(news.search(subject="airlines"))) == ([], [8])
    assert news.check() == []


def test_a_report_among_filler_is_neither_hidden_nor_lifted_by_it(news):
    news.corrections.move([8], to=ADVERTS)
    event = news.event(ADVERTS)
    assert (event.filler, event.stories, event.sources) == (False, 6, 1)
    told = [item.event.id for item in news.digest(since="2026-03-09").new]
    assert told == [QUAKE, ADVERTS]
    assert [len(news.watches.preview(text="tornio", sources=count)) for count in (1, 2)] == [1, 0]
    assert f'"id": {ADVERTS}, "storyline"' in json.dumps(news.views.front_page().to_dict())
    news.forget([8])
    assert (news.event(ADVERTS).filler, news.event(ADVERTS).sources, news.check()) == (True, 5, [])


@pytest.mark.parametrize("period", [{"after": 0}, {"since": "2026-03-09", "until": "2026-03-09"}])
def test_a_digest_tells_a_report_among_filler_by_the_report_alone(news, period):
    news.corrections.move([8], to=ADVERTS)
    item = news.digest(**period).new[-1]
    assert (item.event.id, item.event.sources, item.sources, item.story) == (ADVERTS, 1, 1, 8)


def test_more_filler_is_no_news_of_a_report_among_it(news):
    news.ingest([REPORT | {"time": "2026-03-09T07:00Z"}])
    assert news.story(9).event == ADVERTS
    assert [entry.lead.event.id for entry in news.digest(since="2026-03-09T07:30Z").top] == [QUAKE, STEEL]
    assert len(news.digest(since="2026-03-09T07:30Z", complete=True).top) == 3


@pytest.mark.parametrize(
    ("subject", "title"),
    [
        ("trade war", "Exporters' profits and shares fall as the trade war hits sales"),
        ("war crimes", "Court sentences former general to prison for war crimes"),
        ("science fiction", "Science fiction film wins the Oscar for its director and actors"),
        ("car crash", "Two killed in car crash on motorway"),
        ("food banks", "Food banks run short as poverty grows"),
    ],
)
def test_in_a_phrase_the_name_of_a_category_is_a_word_too(news, subject, title):
    news.ingest([{"id": 9, "title": title, "time": "2026-03-09T09:00Z"}])
    assert ids(news.search(subject=subject)) == [9]


def test_a_surname_is_not_a_word_of_a_subject(monitor):
    titles = ["Actor David Harbour quits film", "Storm closes harbour", "Nvidia Corp bets on intelligence, Nvidia says"]
    monitor.ingest([{"id": id, "title": title, "lang": "en"} for id, title in enumerate(titles, 1)])
    assert ids(monitor.search(subject="shipping")) == [2]
    assert sorted(ids(monitor.search(subject="harbour"))) == [1, 2]
    assert [hit.reason for hit in monitor.watches.preview(subject="chips")] == ["mentions nvidia; first report"]


def test_words_count_in_german_whatever_its_subject(monitor):
    text = "Die Mannschaft schoss im Stadion drei Tore, und der Trainer lobte die Spieler nach der Saison."
    monitor.ingest([{"id": 1, "title": "Bayern gewinnt das Finale wie ein Tsunami", "text": text, "lang": "de"}])
    assert ids(monitor.search(subject="disasters")) == ids(monitor.search(subject="sport")) == [1]
