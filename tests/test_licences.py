import re
import tomllib
from pathlib import Path

from packaging.licenses import canonicalize_license_expression

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OWN_SUFFIXES = {".py", ".typed", ".toml", ".html", ".css", ".js"}


def credited(column):
    """The code spans in one column of the table of shipped data."""
    table = (ROOT / "docs" / "credits.md").read_text(encoding="utf-8").partition("| shipped data")[2].split("\n\n")[0]
    return {span for row in table.splitlines()[2:] for span in re.findall("`(.+?)`", row.split("|")[column])}


def test_the_licence_expression_is_valid_and_names_the_licences_of_the_credits():
    assert canonicalize_license_expression(PROJECT["license"]) == PROJECT["license"]
    assert set(PROJECT["license"].split(" AND ")) == credited(4)


def test_every_shipped_file_is_source_or_has_its_credit():
    files = [path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    data = [path for path in files if path.suffix not in OWN_SUFFIXES or "vendor" in path.parts]
    assert [path.name for path in data if not any(map(path.match, credited(2)))] == ["icon.svg"]


def test_the_notices_are_packaged():
    notices = [path for pattern in PROJECT["license-files"] for path in ROOT.glob(pattern)]
    text = "".join(path.read_text(encoding="utf-8") for path in notices)
    owed = ["GeoNames", "Robyn Speer", "SUBTLEX", "Brysbaert", "Měchura", "UNICODE LICENSE V3", "SIL OPEN FONT LICENSE"]
    owed += ["Permission to use, copy, modify, and/or distribute"]  # the ISC licence of the map
    assert [name for name in owed if name not in text] == []
