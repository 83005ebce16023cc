import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from firststory.analysis.places import Gazetteer, Place
from firststory.analysis.places.gazetteer import FILE
from firststory.analysis.places.own import with_own_places
from firststory.analysis.places.tables import COUNTRY, KINDS
from firststory.core.errors import InputError, NotFoundError

world = Gazetteer.load()


def row(name):
    return world.search(name)[0]


def test_a_place_and_its_lasting_id():
    lisbon = world[world.row_of("geonames:2267057")]
    assert isinstance(lisbon, Place)
    assert (lisbon.name, lisbon.kind, lisbon.country, lisbon.label) == ("Lisbon", "city", "PT", "Lisbon, Portugal")
    assert lisbon.path[:3] == ("Europe", "Southern Europe", "Portugal")
    assert world.coordinates[row("Lisbon")] == pytest.approx((lisbon.lat, lisbon.lon)) == (lisbon.lat, lisbon.lon)
    assert (lisbon.lat, lisbon.lon) == pytest.approx((38.72, -9.15), abs=0.05)


@pytest.mark.parametrize("id", ["geonames:1", "geonames:", "2267057", "m49:" + "9" * 30, "own:x"])
def test_an_unknown_id_is_reported(id):
    with pytest.raises(NotFoundError, match="no place has the id"):
        world.row_of(id)


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("Portugal", "Portugal"),
        (" pt ", "Portugal"),
        ("lisbon, ohio", "Lisbon, Ohio, United States"),
        ("lisbon ohio", "Lisbon, Ohio, United States"),
        ("Paris, TX", "Paris, Texas, United States"),
        ("Setubal", "Setúbal, Portugal"),
        ("UK", "United Kingdom"),
        ("U.S.", "United States"),
        ("Lisboa", "Lisbon, Portugal"),
        ("Москва", "Moscow, Russia"),
        ("Douglas County, Minnesota", "Douglas County, Minnesota, United States"),
        ("Mänttä-Vilppula", "Mänttä-Vilppula, Finland"),
    ],
)
def test_search(typed, label):
    assert world[row(typed)].label == label


@pytest.mark.parametrize("typed", ["", ",", "Zorvania", "Lisbon, Japan", "Rio de", "a, " * 500, "\ud800"])
def test_search_for_what_is_not_there(typed):
    assert world.search(typed) == []


def test_every_label_finds_its_place():
    rows = [row for row in range(0, len(world), 499) if "(" not in world.name(row)]
    assert [world[row].label for row in rows if row not in world.search(world[row].label)] == []


def test_containment():
    assert world.contains(row("Europe"), row("Lisbon"))
    assert world.contains(row("Portugal"), row("Portugal"))
    assert world.contains(row("Douglas County, Minnesota"), row("Alexandria, Minnesota"))
    assert not world.contains(row("Portugal"), row("Lisbon, Ohio"))
    assert not world.contains(row("Lisbon"), row("Portugal"))


def test_rivers_have_a_path_through_each_country_and_seas_hang_from_oceans():
    rhine, (bounds, others) = row("Rhine"), world.other_paths
    countries = [world.paths[rhine, COUNTRY], *others[bounds[rhine] : bounds[rhine + 1], COUNTRY]]
    assert {"Germany", "Switzerland", "France"} <= {world.name(country) for country in countries}
    assert world.contains(row("Switzerland"), rhine)
    assert world.paths[row("North Sea")].tolist() == [row("Atlantic Ocean"), row("North Sea"), -1, -1, -1]


def test_every_path_ends_with_its_place():
    depths = (world.paths >= 0).sum(axis=1)
    assert (world.paths[np.arange(len(world)), depths - 1] == np.arange(len(world))).all()


def test_the_file_is_complete_small_and_credited():
    assert (world.kinds == KINDS.index("city")).sum() > 150_000
    assert FILE.stat().st_size < 12e6
    assert "GeoNames" in zipfile.ZipFile(FILE).read("CREDITS.txt").decode()


def test_queries_do_not_load_numba():
    code = "from firststory.analysis.places import Gazetteer as G; import sys; G.load().search('Oslo, Norway')"
    subprocess.run([sys.executable, "-c", f"{code}; sys.exit('numba' in sys.modules)"], check=True)


PLANT = {"name": "Säkylä Works", "aliases": "The Works|SW Plant", "parent": "Lisbon, Ohio", "lat": 40.5, "lon": -80.25}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("own.json", json.dumps([PLANT])),
        ("own.csv", 'name,aliases,parent,lat,lon\nSäkylä Works,The Works|SW Plant,"Lisbon, Ohio",40.5,-80.25\n'),
        (
            "own.csv",
            "\ufeffName;Aliases;Parent;Latitude;Longitude\r\n"
            "Säkylä Works;The Works, SW Plant;Lisbon, Ohio;40,5;-80,25\r\n;;;;\r\n",
        ),
    ],
)
def test_own_places_from_files(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    larger = with_own_places(world, tmp_path / name)
    assert larger.search("sw plant") == [len(world)] == [larger.row_of(larger[len(world)].id)]
    assert larger[len(world)] == with_own_places(world, [PLANT])[len(world)]
    assert larger.contains(row("Ohio"), len(world))
    assert (larger[len(world)].country, larger.coordinates[-1].tolist()) == ("US", [40.5, -80.25])
    assert world.search("sw plant") == []


def test_own_places_nest_and_come_before_shipped_namesakes():
    larger = with_own_places(
        world, [{"name": "Zorvania", "parent": "Portugal"}, {"name": "Paris", "parent": "Zorvania"}]
    )
    assert larger[larger.search("Paris")[0]].label == "Paris, Zorvania, Portugal"
    assert larger[larger.search("Paris, France")[0]].label == "Paris, France"
    assert len(larger.paths) == len(larger.other_paths.bounds) - 1 == len(larger) == len(world) + 2


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([{"parent": "Portugal"}], "place 1: it has no name"),
        ([{"name": "A", "parent": "Zorvania"}], "parent 'Zorvania' is unknown"),
        ([{"name": "A"}], "lat is ''"),
        ([{"name": "A", "lat": 91, "lon": 0}], "from -90 to 90"),
        ([{"name": "A", "parent": "Portugal", "kind": "moon"}], "'moon' is no kind"),
        ([PLANT, PLANT], "place 2: .* is listed twice"),
        (["Zorvania"], "is not a record"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_broken_own_places(records, message):
    with pytest.raises(InputError, match=message):
        with_own_places(world, records)
