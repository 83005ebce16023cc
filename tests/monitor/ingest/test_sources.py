import pytest

from firststory.monitor.ingest.sources import SourceKeys

REPORTS = [
    ("Two hurt in Leeds mill fire", "Fire tore through a mill in Leeds on Monday."),
    ("Leeds mill fire injures two", "Two workers were hurt when a Leeds mill caught fire."),
    ("Crews fight fire at Leeds mill", "The fire at the mill in Leeds, which hurt two, still burns."),
]


@pytest.mark.parametrize("size", [1, 3])
def test_a_name_and_its_host_are_one_source(monitor, size):
    stories = [
        {"title": title, "text": text, "source": source, "time": "2026-03-09T08:00Z"}
        for (title, text), source in zip(REPORTS, ["BBC News", "post.example", "bbc.co.uk"], strict=True)
    ]
    for start in range(0, 3, size):
        monitor.ingest(stories[start : start + size])
    (number,) = {story.event for story in monitor.all_stories()}
    assert monitor.event(number).sources == 2


def test_which_sources_are_one_publisher(monitor):
    same = [
        ("The New York Times", "nytimes.com"),
        ("The Guardian(London)", "theguardian.com"),
        ("BBC News - World", "BBC News - Business"),
        ("news.bbc.co.uk", "bbc.co.uk"),
        ("Morning Ledger", "portal.example"),
    ]
    different = [("independent.ie", "independent.co.uk"), ("a.substack.com", "b.substack.com"), ("Reuters", "AP")]
    sources = SourceKeys(monitor._db, [])
    for event, pair in enumerate(same + different + [pair[::-1] for pair in same]):
        one, other = (sources.key(event, name, "" if "." in name else "https://portal.example/1", 1) for name in pair)
        assert (one != other) == (pair in different), pair
