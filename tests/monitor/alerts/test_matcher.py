import pytest

from firststory.monitor import Monitor
from firststory.monitor.alerts import matcher
from firststory.store import stories
from firststory.store.fulltext import queries
from firststory.store.fulltext.required_tokens import required, tokens_of

FILTERS = [
    {"text": '"driverless cranes" OR (cheese -listeria)'},
    {"text": "driverl*"},
    {"text": "m* strikes"},
    {"subject": "shipping"},
    {"place": "Africa, not Kenya"},
    {"place": "EU", "kind": "any"},
    {"name": "Veldra Foods"},
    {"name": "not Veldra Foods", "text": "cheese OR port"},
    {"source": "not a.example"},
]


def story(title, text="", lang="en"):
    return {"title": title, "text": text, "lang": lang}


def matched(monitor, **filters):
    return {one.number for one in monitor.search(limit=200, **filters)}


@pytest.mark.parametrize("most_sifted", [0, matcher.MOST_SIFTED])
def test_a_watch_matches_what_its_search_finds(monitor, sample, monkeypatch, most_sifted):
    monkeypatch.setattr(matcher, "MOST_SIFTED", most_sifted)
    added = [monitor.watches.add(**filters) for filters in FILTERS]
    for start in range(0, len(sample), 6):
        monitor.ingest(sample[start : start + 6])
    for watch, filters in zip(added, FILTERS, strict=True):
        assert matched(monitor, watch=watch.id) == matched(monitor, **filters) != set(), filters


def test_only_the_searches_that_may_match_are_run(monitor, monkeypatch):
    for filters in ({"text": "avalanche"}, {"name": "Amina Okoro"}, {"place": "Peru"}, {"text": "strike cranes"}):
        monitor.watches.add(**filters)
    run, selected = [], stories.selected
    monkeypatch.setattr(stories, "selected", lambda *given: run.append(given) or selected(*given))
    monitor.post(story("Avalanches and a strike close Swiss railway"))
    assert (len(run), [alert.watch for alert in monitor.alerts()]) == (1, [1])


def test_a_watch_keeps_up_with_edits_new_languages_and_other_programs(monitor):
    words, name = monitor.watches.add(text="avalanche"), monitor.watches.add(name="Amina Okoro")
    monitor.post(story("Bakery wins a prize"))
    monitor.watches.change(words.id, text="huelga")
    monitor.post(story("Museum buys a tapestry"))
    monitor.post(story("Las huelgas paralizan los puertos", lang="es"))
    with Monitor(monitor.path) as other:
        other.post(story("Minister Amina Okoro resigns over port contract", "Okoro denied taking bribes."))
    monitor.post(story("Port contract: minister Okoro resigns", "Okoro denied taking bribes over the contract."))
    assert (matched(monitor, watch=words.id), matched(monitor, watch=name.id)) == ({3}, {4, 5})


@pytest.mark.parametrize(
    ("typed", "text", "may_match"),
    [
        ("port strike", "strike at the port", True),
        ("port strike", "strike at the mine", False),
        ("port OR mine strike", "mine strike", True),
        ("port -strike", "port strike", True),
        ("port -strike", "strike", False),
        ("evacu*", "evacuated", True),
        ("evacu*", "vacuum", False),
        ("e* OR port", "end", True),
        ('"AND" "NOT"', "and not", True),
    ],
)
def test_a_query_requires_its_words(typed, text, may_match):
    assert all(tokens & tokens_of([text]) for tokens in required(queries.typed(typed, ["en"]))) is may_match


RESIGNS = "Okoro denied taking bribes over the port contract."


@pytest.mark.parametrize(
    ("filters", "is_revised"),
    [({"text": "police"}, False), ({}, True), ({"name": "Minister Okoro"}, False), ({"name": "Minister Okoro"}, True)],
)
def test_a_name_gains_spellings_from_stories_that_the_watch_does_not_match(monitor, filters, is_revised):
    watch = monitor.watches.add(**(filters := {"name": "Amina Okoro"} | filters))
    monitor.post(story("Port contract is under review") | {"id": "a"})
    named = story("Amina Okoro resigns over port contract", f"Ms Amina Okoro resigned on Monday. {RESIGNS}")
    monitor.post(named | {"id": "a" if is_revised else "b"})
    monitor.post(story("Port contract: police question Okoro after she resigns", f"Ms {RESIGNS}"))
    assert monitor.cursor() in matched(monitor, watch=watch.id) & matched(monitor, **filters)


def test_an_acronym_keeps_up_with_revised_and_forgotten_stories(monitor):
    watch, agency = monitor.watches.add(name="IAEA"), "International Atomic Energy Agency"
    monitor.post(story("Inspectors visit a reactor") | {"id": "a"})
    monitor.post(story("Inspectors visit a reactor", f"The {agency} (IAEA) sent them, the IAEA said.") | {"id": "a"})
    monitor.post(story("Board meets in Vienna", f"The {agency} has a new budget."))
    assert 2 in matched(monitor, watch=watch.id) & matched(monitor, name="IAEA")
    monitor.forget([1, 2])
    monitor.post(story("Water is tested in Japan", f"The {agency} took samples."))
    assert matched(monitor, watch=watch.id) == matched(monitor, name="IAEA")
