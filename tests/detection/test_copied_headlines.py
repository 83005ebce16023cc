import pytest

import firststory

LONG = "Ferry captain charged after night collision leaves twelve missing off Lombok"
TEXTS = (
    "The captain of a ferry was charged on Monday after a collision off Lombok left twelve people missing.",
    "Police in Lombok said that the ferry hit a tanker at night. Twelve people are missing and its captain is held.",
)


def pair(headline=LONG, **later):
    first = {"id": "a", "source": "a.example", "time": "2026-03-09T08:00Z", "title": headline, "text": TEXTS[0]}
    return [first, first | {"id": "b", "source": "b.example", "time": "2026-03-09T09:00Z", "text": TEXTS[1]} | later]


@pytest.mark.parametrize(
    ("stories", "original"),
    [
        (pair(), "a"),
        (pair(title=LONG.title()), "a"),
        (pair("Ferry captain charged off Lombok"), None),
        (pair(source="a.example"), None),
        (pair(title=LONG.replace("twelve", "12")), None),
    ],
)
def test_a_long_headline_of_another_source_is_a_copy(stories, original):
    detector = firststory.Detector()
    decisions = list(map(detector.add, stories))
    assert [(one.event, one.copy_of) for one in decisions] == [(1, None), (1, original)]
    assert decisions == firststory.detect(stories)


def test_the_event_and_its_coverage_agree_on_a_copied_headline(tmp_path):
    with firststory.Monitor(tmp_path / "news.db") as monitor:
        monitor.ingest(pair())
        assert (monitor.event(1).sources, monitor.story(2).copy_of) == (1, 1)
        for news in (monitor, firststory.detect(pair()), firststory.cluster(pair())):
            assert [(one.shared, one.exclusives, one.copies) for one in news.coverage()] == [(0, 1, 0), (0, 0, 1)]
