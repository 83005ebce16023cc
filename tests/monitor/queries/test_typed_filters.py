import pytest

from firststory.core.errors import NotFoundError, OptionError
from firststory.monitor import Monitor
from firststory.monitor.queries import country_groups, terms
from firststory.store.fulltext.written_names import has_name

NEWS = {
    "nvidia": ("Nvidia unveils a faster chip", "bbc.com"),
    "intel": ("Intel closes a plant in Poland", "bbc.co.uk"),
    "both": ("Intel sues Nvidia over patents", "BBC News"),
    "finland": ("Finland closes its border crossings", "yle.fi"),
    "sweden": ("Sweden raises its interest rate", "edition.cnn.com"),
    "ukraine": ("Ukraine restores power after blackout", "theguardian.com"),
    "japan": ("Japan launches a weather satellite", "independent.ie"),
    "china": ("China opens its longest bridge", "independent.co.uk"),
    "eu": ("EU agrees rules on chargers", "abcnews.go.com"),
    "iran": ("Iran frees a jailed filmmaker", "abcnews.go.com"),
    "nyt": ("Scientists map a fly's brain", "nytimes.com"),
    "wsj": ("Bond yields climb again", "wsj.com"),
    "verb": ("Hackers Target Hospitals in New Wave of Attacks", "a.example"),
    "short": ("Hackers Target Banks", "a.example"),
    "sum": ("Ministers Plan to Target Offshore Wind Projects Worth £6 billion", "a.example"),
    "second": ("Mayor Pledges to Hire More Police, Target Addiction if Elected", "a.example"),
    "noun": ("Central Bankers Keep Their Inflation Target", "a.example"),
    "shop": ("Target Cuts Prices on Thousands of Items", "a.example"),
    "shops": ("Walmart and Target Report Weak Holiday Sales", "a.example"),
    "command": ("Senators to Governor: Target Foreign Oil Exports", "a.example"),
    "advice": ("Doctors: Target the vulnerable first", "a.example"),
    "report": ("Report: Target CEO Resigns After Weak Sales", "a.example"),
    "boycott": ("Shoppers boycott Target over clothing range", "a.example"),
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    tags = {"nvidia": ["Crime, Law and Justice"], "intel": ["chips"], "japan": ["space"]}
    with Monitor(tmp_path_factory.mktemp("typed") / "news.db") as monitor:
        monitor.ingest(
            {"id": id, "title": title, "source": source, "lang": "en", "tags": tags.get(id, [])}
            for id, (title, source) in NEWS.items()
        )
        yield monitor


@pytest.mark.parametrize(
    ("typed", "wanted", "unwanted"),
    [
        ("Nvidia, Intel", "Nvidia|Intel", ""),
        ("Nvidia or Intel; AMD OR Arm", "Nvidia|Intel|AMD|Arm", ""),
        ("Nvidia, Intel, or AMD", "Nvidia|Intel|AMD", ""),
        ("Apple, Inc., Martin Luther King, Jr.", "Apple, Inc.|Martin Luther King, Jr.", ""),
        ('"Earth, Wind & Fire", Food Not Bombs, Rolls-Royce', "Earth, Wind & Fire|Food Not Bombs|Rolls-Royce", ""),
        ("Tesla but not Musk or Trump", "Tesla", "Musk|Trump"),
        ("Tesla -Musk OR Ford", "Tesla|Ford", "Musk"),
        ("not Musk, Trump; Tesla", "Tesla", "Musk|Trump"),
    ],
)
def test_lists_are_read_as_people_type_them(typed, wanted, unwanted):
    assert ["|".join(side) for side in terms.listed(typed)] == [wanted, unwanted]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        *(({"name": typed}, "nvidia intel both") for typed in ("Nvidia, Intel", "Nvidia or Intel", "nvidia OR intel")),
        ({"name": "Nvidia, not Intel"}, "nvidia"),
        ({"name": "-Intel", "source": "BBC"}, "nvidia"),
        ({"name": "Target"}, "shop shops report boycott"),
        *(({"place": f"Finland{by}Sweden"}, "finland sweden") for by in (", ", " or ", " OR ", " and ")),
        ({"place": '"Finland OR Sweden"'}, "finland sweden"),
        ({"place": "China, Japan"}, "china japan"),
        ({"place": "the Nordics"}, "finland sweden"),
        ({"place": "EU"}, "intel finland sweden eu"),
        ({"place": "nato except Nordic countries", "source": "BBC, CNN", "text": "-Nvidia closes"}, "intel"),
        ({"place": "Europe, not EU"}, "ukraine"),
        ({"place": "Middle East"}, "iran"),
        ({"source": "BBC"}, "nvidia intel both"),
        ({"source": "https://www.bbc.com/news"}, "nvidia both"),
        ({"source": "cnn.com, The Guardian, ABC News"}, "sweden ukraine eu iran"),
        ({"source": "The New York Times"}, "nyt"),
        ({"source": "independent.ie"}, "japan"),
        ({"source": "not a.example, BBC, Independent, abcnews.go.com"}, "finland sweden ukraine nyt wsj"),
        ({"tag": "Crime, Law and Justice"}, "nvidia"),
        ({"tag": "chips, space"}, "intel japan"),
    ],
)
def test_what_people_type_finds_what_they_mean(store, filters, expected):
    assert {story.id for story in store.search(**filters)} == set(expected.split())
    assert store.hints(**filters) == []


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("Lisbon, Ohio, Porto", "Lisbon, Ohio, United States OR Porto, Portugal"),
        ("Portland, OR", "Portland, Oregon, United States"),
        ("Portland, OR OR Finland", "Portland, Oregon, United States OR Finland"),
        ("Georgia, United States", "Georgia, United States"),
        ("Trinidad and Tobago, Cuba, and Haiti", "Trinidad and Tobago OR Cuba OR Haiti"),
        ("E.U. -France", "European Union NOT France"),
    ],
)
def test_a_comma_narrows_a_place_where_it_can(store, typed, labels):
    worded = store.views.worded_places(typed)
    assert worded.labels == labels
    assert store.views.worded_places(worded.texts) == store.views.worded_places(worded.ids) == worded


@pytest.mark.parametrize(
    ("filters", "hint"),
    [
        ({"name": "Intel, Nvidea"}, 'No stored story names "Nvidea". Did you mean Nvidia?'),
        ({"name": "Nvidia and Intel"}, 'names "Nvidia and Intel". For either of them, write "Nvidia, Intel".'),
        ({"source": "not gaurdian"}, 'is from "gaurdian". Did you mean theguardian.com?'),
        ({"source": "cnn.co.uk"}, "Did you mean edition.cnn.com?"),
        ({"source": "Wall Street Journal"}, "Did you mean wsj.com?"),
        ({"source": "Reuters"}, "The commonest are a.example, abcnews.go.com, "),
        ({"tag": "chip"}, 'is tagged "chip". Did you mean chips?'),
    ],
)
def test_what_matches_nothing_gets_a_hint(store, filters, hint):
    [given] = store.hints(**filters)
    assert hint in given


@pytest.mark.parametrize(
    ("text", "is_named"),
    [("The gang targeted clinics.", False), ("Target missed its target.", True), ("See target.com.", True), ("", True)],
)
def test_the_text_decides_where_a_headlines_capital_proves_nothing(text, is_named):
    for title in ("Experts Warn: Target Hospitals Face Attacks", "Report: Target prices rise"):
        assert has_name(title, text, "target") is is_named
    assert has_name("Shoppers boycott Target over prices", text, "target")


def test_a_filter_that_lists_nothing_or_an_unknown_place_is_refused(store):
    with pytest.raises(OptionError, match="names nothing"):
        store.search(name="not")
    for place in ("Finland, Swedn", "group:nowhere"):
        with pytest.raises(NotFoundError, match=place.split()[-1]):
            store.search(place=place)


def test_every_group_has_known_countries_and_is_found_by_each_name(store):
    for id, group in country_groups.groups().items():
        assert len(country_groups.members([id])) == len(set(group.countries.split())) + bool(group.place)
        assert {store.find_place(name)[0].id for name in group.names} == {id}
