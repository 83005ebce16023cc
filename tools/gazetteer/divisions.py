"""Continents, regions, countries, administrative regions, counties and towns."""

from collections import defaultdict

from babel.core import get_global

from firststory.analysis.places.name_keys import words_of
from gazetteer import sources
from gazetteer.names import LANGUAGES, add_short_names, seats_of, without_title
from gazetteer.sources import ADDITIONS, GEONAMES, M49, OURS, Node, locale, split

CONTINENT_CODES = {"AF": "002", "AS": "142", "EU": "150", "NA": "003", "SA": "005", "OC": "009", "AN": "AQ"}
COUNTY_COUNTRIES = {"US", "GB", "IE", "CA", "IN", "PK"}
"""Their news names second-level divisions. Elsewhere only those with an ISO code are kept."""


def all_places(geo):
    countries, nodes = _countries()
    divisions = _divisions(countries, geo)
    nodes += [*dict.fromkeys(divisions.values()), *_towns(countries, divisions)]
    nodes = [node for node in dict.fromkeys(nodes) if _measure(node)]
    _add_zone_cities(countries)
    for node in nodes:
        _copy_translations_to_town(node)
    by_id = {"".join(map(str, node.id)): node for node in nodes}
    for id, names in ADDITIONS["synonyms"].items():
        by_id[id].synonyms += split(names)
    for id, name in ADDITIONS["renamed"].items():
        by_id[id].synonyms.append(by_id[id].name)
        by_id[id].name = name
    for id, fame in ADDITIONS["fame"].items():
        by_id[id].fame = fame
    return nodes


def territory_names(code):
    found = [(language, locale(language).territories.get(code)) for language in LANGUAGES[2:]]
    found.append(("zh", locale("zh_Hant").territories.get(code)))
    return [(language, name) for language, name in found if name]


def _countries():
    continents, regions, countries = {}, {}, {}
    for code, record in sources.geonames("continents").items():
        position = float(record["lat"]), float(record["lng"])
        node = Node((GEONAMES, record["geonameId"]), record["name"], "continent", None, position, fame=8.5)
        node.translations, continents[code] = territory_names(CONTINENT_CODES[code]), node
    areas, facts, records = sources.localis("macroregions"), sources.country_facts(), sources.geonames("countries")
    listed = {row[1]: row for row in sources.localis("countries").values() if row[10]}
    for code, record in records.items():
        if code in ADDITIONS["former_countries"]:
            continue
        row = listed.get(code)
        m49 = ADDITIONS["regions"].get(code) or areas[split(row[10])[-1]][1]
        if m49 not in regions:
            continent = continents[ADDITIONS["continents"].get(m49, record["continentcode"])]
            regions[m49] = Node((M49, int(m49)), locale("en").territories[m49], "region", continent, fame=7)
            regions[m49].translations = territory_names(m49)
        node = Node((GEONAMES, record["geonameid"]), record["name"].strip(), "country", regions[m49], code=code)
        node.population, node.translations = record["population"], territory_names(code)
        node.position = ADDITIONS["positions"].get(code) or facts.get(code, {}).get("latlng") or None
        demonyms = (facts.get(code, {}).get("demonym") or "").replace(",", "|").replace("/", "|")
        node.demonyms = split(demonyms)
        if row:
            node.synonyms, node.aliases = [row[0], *split(row[4])], split(row[6])
        countries[code] = node
    return countries, [*continents.values(), *regions.values(), *countries.values()]


def _divisions(countries, geo):
    """The node of each row of the subdivision table. A row that is left out stands for its parent."""
    rows, codes = sources.localis("subdivisions"), {n: row[1] for n, row in sources.localis("countries").items()}
    drawn = sources.natural_earth(geo / "admin1.tsv.xz")
    by_number, by_code = {row["geonameid"]: row for row in drawn}, {row["iso_3166_2"]: row for row in drawn}
    nodes, firsts, seen = {}, {}, set()
    for number, row in sorted(rows.items(), key=lambda item: item[1][2].count(".")):
        name, iso, code, geonameid, _, aliases, _, _, country = row
        if not geonameid or geonameid in seen or codes[country] not in countries:
            continue
        seen.add(geonameid)
        is_first = code.count(".") == 1
        parent = countries[codes[country]] if is_first else firsts.get(code.rpartition(".")[0])
        if parent is None or not (is_first or iso or codes[country] in COUNTY_COUNTRIES):
            continue
        node = nodes[number] = Node((GEONAMES, int(geonameid)), name, "admin" if is_first else "county", parent)
        node.aliases = split(aliases)
        if is_first and codes[country] in ("US", "CA", "AU", "BR"):
            node.postal_code = iso.partition("-")[2]
        outline = by_number.get(geonameid) or by_code.get(iso)
        if outline and outline["country"] == codes[country]:
            node.position, node.translations = outline["position"], list(outline["names"])
            if is_first and codes[country] != "US":  # there it calls the District of Columbia "Washington"
                node.name = dict(outline["names"]).get("en", name)
            node.synonyms.append(name)
        if is_first:
            nodes[code] = firsts[code] = node
    return nodes


def _towns(countries, divisions):
    within = {row[1]: split(row[2]) for row in sources.localis("cities").values()}
    taken = {node.id for node in (*divisions.values(), *countries.values())}
    capitals = {(record["iso"], record["capital"]) for record in sources.geonames("countries").values()}
    towns, seats = [], defaultdict(list)
    for number, record in sources.geonames("cities500").items():
        code = record["countrycode"]
        if code not in countries or (GEONAMES, int(number)) in taken:
            continue
        admin = divisions.get(f"{code}.{record['admin1code']}")
        holders = [divisions[row] for row in within.get(number, []) if row in divisions]
        county = next((node for node in holders if node.kind == "county" and node.parent is admin), None)
        position = record["latitude"], record["longitude"]
        parent = county or admin or countries[code]
        towns.append(Node((GEONAMES, int(number)), record["name"], "city", parent, position, record["population"]))
        towns[-1].aliases = record["alternatenames"]
        if (code, record["name"]) in capitals:
            seats[code].append(towns[-1])
    for namesakes in seats.values():
        max(namesakes, key=lambda town: town.population).is_capital = True
    for number, name, admin, lat, lon, population in ADDITIONS["towns"]:
        towns.append(Node((OURS, number), name, "city", divisions[admin], (lat, lon), population))
    add_short_names(towns)
    return towns


def _measure(node):
    """Fill in what follows from a place's towns. False for one that cannot be put on the map."""
    if node.kind != "city" and (towns := node.towns()):
        centre = sources.middle([town.position for town in towns])
        # The two sources number some divisions differently, so an outline far from the towns is another's.
        if node.kind == "county" and node.position and abs(centre[0] - node.position[0]) > 3:
            node.position, node.translations = None, []
        node.position = node.position or centre
        node.population = node.population or sum(town.population for town in towns)
        if node.kind in ("admin", "county"):
            node.aliases += without_title(node.name)
    elif node.kind == "county" and node.position is None:
        node.position = node.parent.position
    if node.position is None and node.kind == "country":
        node.position = node.parent.position
    return node.position is not None and (node.parent is None or node.parent.position is not None)


def _copy_translations_to_town(division):
    """If the province of Milan is "Mailand" in German, then that alias of the city is German too."""
    seats = seats_of(division) if division.translations else {}
    for language, name in division.translations:
        if town := seats.get(tuple(words_of(name))):
            town.translations.append((language, name))


def _add_zone_cities(countries):
    """CLDR names the city of each time zone in every language, which tells whose alias "Tukholma" is."""
    for zone, code in get_global("zone_territories").items():
        spellings = [words_of(zone.rpartition("/")[2].replace("_", " "))]
        spellings.append(words_of(locale("en").time_zones.get(zone, {}).get("city", "")))
        large = [town for town in countries[code].towns() if town.population > 20_000] if code in countries else []
        for town in sorted(large, key=lambda town: -town.population)[:40]:
            if any(words_of(name) in spellings for name in (town.name, *town.aliases) if name.isascii() and name):
                names = [(language, locale(language).time_zones.get(zone, {})) for language in LANGUAGES[2:]]
                town.translations += [(language, name["city"]) for language, name in names if "city" in name]
                break
