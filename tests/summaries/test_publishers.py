from itertools import permutations

import pytest

from firststory.summaries.publishers import Publishers

# Each source, the host of its link, and its publisher.
CASES = [
    [("BBC News", "bbc.com", "bbc.co.uk"), ("news.bbc.co.uk", "", "bbc.co.uk"), ("bbc.co.uk", "", "bbc.co.uk")],
    [("BBC News - World", "", "BBC News"), ("BBC News - Business", "", "BBC News"), ("", "www.ap.org", "ap.org")],
    [("Głos", "", "glos.pl"), ("glos.pl", "", "glos.pl"), ("***", "", "***"), ("+", "", "+"), ("", "", "")],
    [
        ("The Independent", "", "The Independent"),
        ("independent.ie", "", "independent.ie"),
        ("independent.co.uk", "", "independent.co.uk"),
    ],
    [
        ("The Independent", "independent.co.uk", "independent.co.uk"),
        ("independent.ie", "", "independent.ie"),
        ("independent.co.uk", "", "independent.co.uk"),
    ],
    [("Reuters", "msn.com", "Reuters"), ("Morning Ledger", "msn.com", "Morning Ledger"), ("msn.com", "", "msn.com")],
    [("Reuters", "msn.com", "reuters.com"), ("reuters.com", "", "reuters.com"), ("msn.com", "", "msn.com")],
    [("Helsingin Sanomat", "hs.fi", "hs.fi"), ("hs.fi", "", "hs.fi")],
    [("Today.com", "today.com", "Today.com"), ("TODAYonline", "todayonline.com", "TODAYonline")],
    [("TODAY", "", "TODAY"), ("TODAYonline", "", "TODAYonline")],
    [("TODAY", "today.com", "TODAY"), ("Zeit Online", "", "zeit.de"), ("zeit.de", "", "zeit.de")],
    [("Mail Online", "", "mailonline.com"), ("mailonline.com", "", "mailonline.com")],
    [("ABC News", "abcnews.go.com", "ABC News"), ("abc.es", "", "abc.es")],
    [("Ann Writes", "ann.substack.com", "Ann Writes"), ("substack.com", "", "substack.com")],
]


@pytest.mark.parametrize("case", CASES)
def test_which_sources_are_one_publisher_in_any_order(case):
    for rows in permutations(case):
        stories = [(source, host and f"https://{host}/1") for source, host, _ in rows]
        publisher = Publishers(stories)
        assert [publisher(*story) for story in stories] == [name for *_, name in rows]


@pytest.mark.parametrize(
    "family", ["substack.com", "medium.com", "co.uk", "gov.uk", "indiatimes.com", "blogspot.co.uk"]
)
def test_publishers_under_one_domain_stay_apart(family):
    hosts = [family, f"ann.{family}", f"bob.{family}"]
    publisher = Publishers((host, "") for host in [*hosts, f"m.ann.{family}"])
    assert [*map(publisher, hosts), publisher(f"m.ann.{family}")] == [*hosts, f"ann.{family}"]
