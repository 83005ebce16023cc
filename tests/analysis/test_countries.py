import pytest

from firststory import analyze

CASES = """
Tagus bursts its banks in Toledo, Spain | | ES
Avalanche kills two skiers in the French Alps | | FR
Flood in Lisbon, Ohio | | US
Ferry sinks off Lombok | | ID
New museum opens in Tampere | | FI
Explosions in Caracas as US launches strikes | | VE US
US bombs Nigeria | | NG US
Russia attacks Ukraine, sparking alarm in Poland | | UA RU PL
Trump says US has struck Venezuela | | VE US
Israel launches strikes on southern Lebanon | | LB IL
UK jets strike weapons store in Syria | | SY GB
Indien attackiert Pakistan | | PK IN
Rosja atakuje Ukrainę | | UA RU
Землетрясение в Турции | | TR
Latin America faces a year of slow growth | |
Danube reaches record level | |
New phone has a bigger battery | |
Police arrest man after stabbing | |
Biden asks Congress for more money | | US
NHS waiting lists grow again | | GB
Sejm przyjął ustawę | | PL
Trump droht mit neuen Zöllen | | US
Hallitus leikkaa tukia | | FI
Council approves new bus lanes | herald.co.nz | NZ
Patient dies at St Thomas' Hospital | bbc.com | GB
Council approves new bus lanes | austintexas.gov | US
Alcaldía anuncia nuevas rutas de bus | elpais.com.co | CO
Earthquake hits Tonga | bbc.com | TO
"""
STORIES = [[cell.strip() for cell in line.split("|")] for line in CASES.strip().splitlines()]


@pytest.mark.parametrize(("title", "source", "countries"), STORIES)
def test_a_story_is_about_the_countries_that_it_names_or_implies(title, source, countries):
    (found,) = analyze([{"title": title, "source": source}])
    assert found.to_dict()["countries"] == countries.split()


def test_a_story_has_the_same_countries_in_any_batch():
    together = analyze([{"title": title, "source": source} for title, source, _ in STORIES] + [{"title": ""}])
    assert [" ".join(found.countries) for found in together] == [countries for _, _, countries in STORIES] + [""]


def test_a_story_has_at_most_three_countries():
    (found,) = analyze([{"title": "Floods kill dozens in Spain, Portugal, France, Italy and Greece"}])
    assert 1 <= len(found.countries) <= 3


def test_an_own_place_gives_its_country():
    (found,) = analyze([{"title": "Strike shuts Zorvania"}], places=[{"name": "Zorvania", "parent": "Portugal"}])
    assert found.countries == ("PT",)
