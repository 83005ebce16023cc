import csv
import json
from collections import Counter
from datetime import date
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from servers import item, rss

import firststory
from firststory.core.errors import FirstStoryError, OptionError
from firststory.store import events

HOSTILE = {
    "title": '=HYPERLINK("x") <script>alert(1)</script> [a](javascript:b) \x1b[2J',
    "text": "<img src=x onerror=alert(1)> ![i](http://a.example/i.png) was said in Lisbon, as was much else ]]>.",
    "source": "<b>bold</b>",
    "url": 'https://a.example/"><script>)[x](y',
}


def ids(stories):
    return sorted(story.id for story in stories)


def test_search_as_people_type_it(filled):
    assert ids(filled.search(text="LEIXOES nine-metre")) == ["s001", "s004"]
    assert ids(filled.search(text="“copper mines” seventeen")) == ["s029"]
    assert ids(filled.search(text="parakeet OR crocod*")) == ["s005", "s023"]
    assert ids(filled.search(text="parakeet OR crocodile -Perth")) == ["s005"]


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("immigra*", [1]),
        ("gas*", [2, 4]),
        ("pay*", [3]),
        ('"rising gaso"*', [2]),
        ("gas* NOT leak", [2]),
        ("(gas leak) OR (game payments)", [3, 4]),
        ("gas* -(leak OR immigration) (", [2]),
    ],
)
def test_prefixes_and_brackets_mean_what_they_say(monitor, query, found):
    monitor.ingest(["Immigration falls", "Rising gasoline prices", "Game payments frozen", "Gas leak ends in pain"])
    assert ids(monitor.search(text=query)) == found


def test_search_folds_spellings_and_reads_unspaced_scripts(monitor):
    monitor.ingest(["Lawine in Tromsø: Straßen\xadsperre", "東京で地震が発生", "Пожар в Москве"])
    found = [ids(monitor.search(text=text)) for text in ("tromso strassensperre", "地震", "震地", "пожар")]
    assert found == [[1], [2], [], [3]]


@pytest.mark.parametrize(
    ("lang", "query", "found", "missed"),
    [
        ("fi", "varasto", "Varaston katto romahti", "Varas jäi kiinni"),
        ("fi", '"kaupungin varasto"', "Kaupungin varastossa paloi", "Varasto kaupungin laidalla paloi"),
        ("fi", "varastos*", "Tulipalo varastossa", "Varaston katto romahti"),
        ("de", "Haus", "Zwei Häuser brennen", "Der Haushalt steht"),
        ("de-AT", "hauser", "Zwei Häuser brennen", "Der Haushalt steht"),
        ("el", "ΑΘΗΝΑ", "Σεισμός στην Αθήνα", "Σεισμός στην Πάτρα"),
        ("hi", "काम", "सड़क का काम शुरू", "दाम कम हुए"),
        ("th", "ข่าว", "อ่านข่าววันนี้", "ราคาข้าวขาววันนี้"),
        ("th", "มา", "เขามาที่นี่", "คนขับเมาแล้วขับ"),
        ("ko", "관세", "미국이 관세를 올렸다", "세관이 문을 닫았다"),
        ("ko", '"기준 금리"', "기준 금리가 올랐다", "금리 기준이 바뀌었다"),
        ("pl", "podatek OR ustawa", "Sejm przyjął ustawę", "Sejm wybrał marszałka"),
        ("pt", '"eleicao presidencial"', "Data da eleição presidencial", "Eleição municipal"),
        ("ru", "пожар", "Причина пожара неизвестна", "Пожалуйста, ждите"),
        ("en", "news", "Good news for farmers", "New rules for farmers"),
        ("en", '"interest rate"', "Interest rates rise", "Rate of interest rises"),
        ("und", "varasto", "Varaston katto romahti yöllä, eikä kukaan loukkaantunut", "Varas jäi kiinni yöllä"),
    ],
)
def test_search_reads_each_story_in_its_language(monitor, lang, query, found, missed):
    monitor.ingest([{"title": title, "lang": lang} for title in (found, missed)])
    assert ids(monitor.search(text=query)) == [1]
    monitor.forget(1)
    assert (monitor.search(text=query), monitor.check()) == ([], [])


def test_the_endings_of_one_language_are_not_cut_in_another(monitor):
    monitor.ingest([{"title": "A new bridge", "lang": "en"}, {"title": "Die Brücke ist neu", "lang": "de"}])
    assert (monitor.search(text="newer"), ids(monitor.search(text="Brücken"))) == ([], [2])


def test_a_watch_matches_in_a_language_that_arrives_later(monitor):
    monitor.watches.add(text="varasto")
    assert len(monitor.ingest([{"title": "Varaston katto romahti", "lang": "fi"}], alerts=True).alerts) == 1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.sampled_from(["text", "name", "subject", "source", "tag", "place", "since"]), st.text('"*-():^ aOR1\0é\ud800́½_')
)
def test_any_filter_gives_results_or_a_clear_error(filled, name, value):
    try:
        assert len(filled.events(limit=5, **{name: value})) <= 5
    except FirstStoryError as error:
        assert str(error).endswith(".")


def test_filters_combine(filled, sample):
    day = [story.id for story in sample if story.time.date() == date(2026, 3, 10)]
    assert ids(filled.search(since="2026-03-10", until=date(2026, 3, 10))) == day
    assert ids(filled.search(since="2026-03-10", until="2026-03-10", tag="Invented")) == day
    assert ids(filled.search(place="Africa", name="juma mwakesi", until="2026-03-09T08:00Z")) == ["s002"]
    assert len(filled.search(source="harbourwire.example")) == sum("harbourwire" in s.source for s in sample)
    with pytest.raises(OptionError, match="before it starts"):
        filled.events(since="1d", until="2d")


def test_a_place_contains_its_parts(monitor):
    monitor.ingest(["Refinery blast rocks Setúbal", "Flood in Lisbon, Ohio"])
    found = [ids(monitor.search(place=place)) for place in ("setubal", "Portugal", "Europe", "the United States")]
    assert found == [[1], [1], [1], [2]]
    assert monitor.search(place=monitor.story(2).places[0].id) == [monitor.story(2)]


@pytest.mark.parametrize("few", [1, 1000])
@pytest.mark.parametrize("order", ["sources", "latest", "newest"])
def test_pages_join_up(filled, monkeypatch, order, few):
    monkeypatch.setattr(events, "FEW_EVENTS", few)
    paged, offset = [], 0
    while offset is not None:
        paged += (page := filled.events(order=order, limit=7, offset=offset))
        offset = page.next_offset
    key = {"sources": lambda event: event.sources, "latest": lambda event: event.last, "newest": lambda e: e.first}
    assert paged == sorted(paged, key=key[order], reverse=True)
    assert sorted(paged, key=lambda event: event.first) == list(filled.all_events())


def test_a_filtered_list_leads_with_the_events_that_match_most(filled):
    matching = Counter(story.event for story in filled.search(text="port OR police"))
    ranks = [min(matching[event.id], event.sources) for event in filled.events(text="port OR police")]
    assert ranks == sorted(ranks, reverse=True)
    assert filled.events(text="port OR police") != filled.events(text="port OR police", order="sources")


def test_a_list_says_when_it_is_drawn_from_only_some_matches(filled, monkeypatch):
    assert not filled.events(tag="invented").partial
    monkeypatch.setattr(events, "MOST_MATCHES", 10)
    assert filled.events(tag="invented").partial


def test_an_event_in_full(filled):
    view = filled.show(filled.story("s002").event)
    assert (view.event.place.label, view.timeline[0].id) == ("Mombasa, Kenya", "s002")
    assert "Juma Mwakesi" in [person.name for person in view.people]
    assert date(2026, 3, 9) in [dates.first for dates in view.dates]
    assert all(story.why or story.copy_of for story in view.timeline[1:])
    assert sum(source.stories for source in view.sources) == view.event.stories
    assert sum(filled.views.cards([view.event])[0].activity) == view.event.stories
    assert view.event in filled.storyline(view.storyline.id)[1]
    assert view.storyline in filled.storylines(place="Kenya")
    assert view.event.place in [counted.place for counted in filled.places()]
    assert json.loads(json.dumps(view.to_dict()))["summary"]["sentences"]


def test_an_event_that_gets_nothing_new_stays_as_it_is(monitor, sample):
    monitor.ingest(sample[:5])
    before = monitor.show(monitor.story("s005").event)
    monitor.ingest(sample)
    assert monitor.show(before.event.id) == before


def test_a_digest_covers_what_is_unread(monitor, sample):
    monitor.ingest(sample[:2])
    monitor.mark_read(cursor := monitor.digest().cursor)
    assert monitor.digest().lead == "No new stories."
    monitor.ingest(sample[:5])
    monitor.ingest([{"title": "Old tomb found", "time": "2001-01-01"}])
    digest = monitor.digest()
    assert digest.lead == "3 stories: 1 new event, and 1 that grew."
    assert [(one.event.title, one.added) for one in digest.new + digest.grown] == [
        (sample[4].title, 1),
        (sample[0].title, 2),
    ]
    assert monitor.digest(after=cursor).new == monitor.digest(since="2026-03-09T08:00Z").new == digest.new
    assert [story.id for story in monitor.arrivals(cursor, 2)] == ["s003", "s004"]


def test_a_digest_tells_an_older_event_by_its_news(monitor, sample):
    monitor.ingest(sample[:1])
    monitor.watches.add(place="Portugal")
    monitor.mark_read()
    monitor.ingest([sample[2]])
    [grown] = (digest := monitor.digest()).grown
    assert (grown.headline, grown.url, grown.event.title) == (sample[2].title, sample[2].url, sample[0].title)
    assert digest.followed[0].items == (grown,)
    assert digest.to_html().count("<cite") == 1


def test_a_filtered_digest_is_a_report_of_the_matching_stories(filled):
    report, found = filled.digest(place="Kenya", since="2026-03-10"), filled.search(place="Kenya", since="2026-03-10")
    assert (report.title, report.stories) == ("News in Kenya", len(found))
    assert {one.event.id for one in report.new + report.grown} == {story.event for story in found}
    assert filled.story("s002").event in [one.event.id for one in report.grown]
    assert filled.digest(text="zeppelin").lead == "No stories match."


def test_gaps_of_one_kind_are_told_once(monitor, server, clock):
    monitor.feeds.add(server.serve("/feed", rss()))
    for _ in range(4):
        monitor.poll()
        clock.now += 3 * 3600
    [gap] = monitor.digest().gaps
    assert gap.text == "1 of 1 feed not polled on 4 occasions from 9 Mar 2026 12:00 to 10 Mar 2026 00:00: News."


def test_one_ancient_story_does_not_squeeze_the_histogram(filled):
    filled.ingest(["Comet seen", {"title": "Old tomb found", "time": "2001-01-01"}])
    histogram = filled.views.histogram(until="2026-04-01")
    assert (histogram.start.year, sum(histogram.counts)) == (2026, len(filled.search(until="2026-04-01", limit=200)))


def test_a_digest_tells_failing_feeds_from_no_news(monitor, server, clock):
    for path in "ab":
        monitor.feeds.add(server.serve(f"/{path}", rss()))
    monitor.poll()
    server.pages = dict.fromkeys(server.pages, (500, {}, b""))
    for _ in range(2):
        clock.now += 900
        monitor.poll()
    digest = monitor.digest()
    assert "feeds are failing" in digest.lead
    assert all(
        "2 of 2 feeds failing" in text and "HTTP 500" in text for text in (digest.to_html(), digest.to_markdown())
    )
    server.pages = dict.fromkeys(server.pages, rss())
    monitor.poll()
    clock.now += 6 * 3600
    assert [gap.cause for gap in monitor.digest().gaps] == ["outage", "not polled"]
    monitor.poll()
    server.serve("/a", rss(*(item(f"Item {number}") for number in range(10))))
    monitor.poll()
    clock.now += 60
    assert [(gap.cause, gap.feeds) for gap in monitor.digest().gaps] == [
        ("outage", (1, 2)),
        ("not polled", (1, 2)),
        ("turned over", (1,)),
    ]


def test_publishers_text_stays_text_in_a_digest(monitor):
    monitor.ingest([HOSTILE])
    page = LexborHTMLParser((digest := monitor.digest()).to_html())
    assert page.css("script, img, b") == []
    assert "<script>" in page.css_first("h3").text()
    rendered = LexborHTMLParser(pytest.importorskip("markdown_it").MarkdownIt().render(digest.to_markdown()))
    assert (rendered.css("script, img, b"), len(rendered.css("a"))) == ([], 1)


@pytest.mark.parametrize("what", ["stories", "events"])
def test_exports_keep_text_as_text(monitor, tmp_path, what):
    monitor.ingest([HOSTILE, "Nothing much happened"])
    for suffix in ("jsonl", "csv", "geojson", "atom"):
        monitor.export(what, tmp_path / f"out.{suffix}")
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["title"] == HOSTILE["title"]
    assert next(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))["title"].startswith("'=")
    placed, unplaced = json.loads((tmp_path / "out.geojson").read_text())["features"]
    assert (placed["geometry"]["coordinates"], unplaced["geometry"]) == (pytest.approx([-9.1, 38.7], abs=0.1), None)
    title = ElementTree.parse(tmp_path / "out.atom").find("{*}entry/{*}title")
    assert (title.text, title.get("type")) == (HOSTILE["title"].replace("\x1b", ""), "text")
    with pytest.raises(OptionError, match="store itself"):
        monitor.export(what, monitor.path, "jsonl")


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "atom"])
def test_exported_stories_can_be_read_again(filled, sample, tmp_path, suffix):
    filled.export("stories", path := tmp_path / f"out.{suffix}")
    assert [(s.title, s.text, s.time, s.source) for s in firststory.read(path)] == [
        (s.title, s.text, s.time, s.source) for s in sample
    ]


def test_an_event_is_placed_where_its_stories_agree_and_check_knows_it(monitor):
    monitor.ingest(["Floods hit Setúbal", "Museum opens in Coimbra", "Ferry strike in Faro", "Tram derails in Braga"])
    monitor.corrections.merge([2, 3, 4], into=1)
    assert (monitor.event(1).place.label, monitor.check()) == ("Portugal", [])
    monitor._db.run("UPDATE events SET place = NULL")
    assert monitor.check() == ["1 events have a place that their stories do not"]


def test_the_digest_and_the_front_page_give_an_event_the_same_title(monitor):
    titles = ["What we know", *(f"Lombok ferry sinks, {count} passengers missing" for count in range(20, 26))]
    monitor.ingest(titles)
    monitor.corrections.merge([event.id for event in monitor.events() if event.id != 1], into=1)
    assert monitor.digest().new[0].headline == monitor.views.front_page().cards[0].event.title != titles[0]
    monitor.corrections.rename(1, "Ferry")
    assert monitor.digest().new[0].headline == monitor.views.front_page().cards[0].event.title == "Ferry"
