"""Seas, rivers, lakes, ranges, deserts, islands and areas that no border defines."""

import math
import re
import zlib
from collections import defaultdict

from gazetteer import sources
from gazetteer.divisions import territory_names
from gazetteer.sources import ADDITIONS, OURS, WIKIDATA, Node, directions, split

KINDS = {
    **dict.fromkeys(["sea", "bay", "channel", "fjord", "gulf", "inlet", "lagoon", "sound", "strait", "reef"], "sea"),
    **dict.fromkeys(["lake", "alkaline lake", "reservoir"], "lake"),
    **dict.fromkeys(["range/mtn", "foothills"], "mountain"),
    **dict.fromkeys(["island", "island group"], "island"),
    **dict.fromkeys(["continent", "ocean", "pole", "dragons-be-here"]),
    "river": "river",
    "desert": "desert",
}
NEARBY = math.cos(math.radians(2))
SHORT_WORDS = {"Mts.": "Mountains", "Ra.": "Range", "Pen.": "Peninsula", "Is.": "Islands", "I.": "Island"}


def features(geo, political):
    countries = {node.code: node for node in political if node.kind == "country"}
    towns = {code: directions([n.position for n in (node, *node.towns())]) for code, node in countries.items()}
    rows = sources.natural_earth(geo / "physical.tsv.xz")
    oceans = {}
    for name, number, lat, lon, synonyms in ADDITIONS["oceans"]:
        oceans[name] = Node((WIKIDATA, number), name, "ocean", None, (lat, lon), fame=7, synonyms=split(synonyms))
        oceans[name].translations = [n for row in rows if row["wikidata"] == f"Q{number}" for n in row["names"]]

    def on_land(id, name, kind, position, codes, fame):
        here = directions(position)
        codes = sorted((code for code in codes if code in countries), key=lambda code: -(towns[code] @ here).max())
        holders = [countries[code] for code in codes]
        shared = [steps[0] for steps in zip(*(node.line for node in holders), strict=False) if len(set(steps)) == 1]
        node = Node(id, name, kind, shared[-1] if shared else None, position, fame=fame)
        node.crosses = holders if len(holders) > 1 else []
        return node

    nodes = list(oceans.values())
    units = {(node.line[2].code, node.name): node for node in political if node.kind in ("country", "admin")}
    for id, parts in _grouped(rows).items():
        row = min(parts, key=lambda part: float(part["scalerank"] or 9))
        name, kind = _full_name(row["name"]), KINDS.get(row["kind"], "area")
        # The source ranks by size, but a feature with many towns nearby is in the news more often.
        neighbours = sum(int((town @ directions(row["position"]) > NEARBY).sum()) for town in towns.values())
        fame = 6.0 - 0.3 * float(row["scalerank"] or 9) + 0.3 * math.log10(1 + neighbours)
        same = next(filter(None, (units.get((code, name)) for code in row["countries"].split(","))), None)
        if same and kind in ("island", "area"):  # Sicily and Alaska are there already
            same.translations += row["names"]
            continue
        if kind == "sea":
            node = Node(id, name, kind, oceans[_ocean(*row["position"])], row["position"], fame=max(fame, 5))
        else:
            codes = dict.fromkeys(code for part in parts for code in part["countries"].split(","))
            node = on_land(id, name, kind, row["position"], codes, fame)
        node.translations, node.aliases = list(row["names"]), [_full_name(alias) for alias in split(row["alt"])]
        node.synonyms += split(ADDITIONS["features"].get(name, ""))
        nodes.append(node)
    for number, names, kind, lat, lon, codes in ADDITIONS["areas"]:
        name, *synonyms = split(names)
        nodes.append(on_land((OURS, number), name, kind, (lat, lon), codes.split(), 7.2))
        nodes[-1].synonyms = synonyms
        nodes[-1].translations = territory_names(str(number))  # those that have an M49 code are numbered by it
    return nodes


def _grouped(rows):
    """A long river is drawn in several parts."""
    groups = defaultdict(list)
    for row in rows:
        if KINDS.get(row["kind"], "area") and row["name"]:
            if re.fullmatch(r"Q\d+", row["wikidata"]):
                groups[WIKIDATA, int(row["wikidata"][1:])].append(row)
            else:
                groups[OURS, 10**6 + zlib.crc32(f"{row['name']} {row['countries']}".encode()) % 10**9].append(row)
    oceans = {(WIKIDATA, ocean[1]) for ocean in ADDITIONS["oceans"]}
    return {id: parts for id, parts in groups.items() if id not in oceans}


def _full_name(name):
    name = name.title().replace(" Of ", " of ") if name.isupper() else name
    name = name.replace("ü", "u") if name.endswith("shü") else name  # Natural Earth's stand-in for Honshū's macron
    return " ".join(SHORT_WORDS.get(word, word) for word in name.split())


def _ocean(lat, lon):
    """The ocean that a sea belongs to, by boxes that are exact enough for the seas' centres."""
    if lat < -60:
        return "Southern Ocean"
    if lat > 66 or (lat > 63 and 30 < lon < 50) or (lat > 51 and -100 < lon < -68):
        return "Arctic Ocean"
    americas = -100 if lat > 17 else -90 if lat > 14 else -84 if lat > 9 else -77 if lat > 0 else -69
    if americas < lon < (60 if lat > 31 else 20):
        return "Atlantic Ocean"
    if 20 <= lon < (100 if lat > 5 else 103 if lat > -9 else 132 if lat > -30 else 147):
        return "Indian Ocean"
    return "Pacific Ocean"
