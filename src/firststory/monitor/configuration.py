"""A store's options: checking and setting them, and reading the detector's back as `Detector` takes them."""

import io
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict
from zoneinfo import available_timezones

import msgspec

from firststory.core.errors import Command, InputError, OptionError, Remedy
from firststory.core.wording import shortened
from firststory.store import jobs, options
from firststory.store.database import Database
from firststory.store.jobs import Job

if TYPE_CHECKING:
    from firststory.analysis.analyzer import OwnPlaces
    from firststory.analysis.places import Gazetteer
    from firststory.detection.linker.model import Model

_WITH_FILES = ("model", "places")


class StoreOptions(TypedDict, total=False):
    encoder: str | None
    model: "Model | str | PathLike[str] | None"
    places: "OwnPlaces | None"
    granularity: float | None
    window: int | None


def configure(db: Database, given: dict[str, Any]) -> dict[str, Any]:
    """Returns all the options, with the name of its file for a model or places."""
    if not given:
        return options.get(db).values
    from firststory.detection.detector import Detector

    shown, files = dict(given), {}
    for name, value in given.items():
        if name in _WITH_FILES:
            files[name] = None if value is None else _content(name, value)
            shown[name] = value if value is None else _name_of(value)
        elif not isinstance(value, str | int | float | None) or value == "vectors":
            raise OptionError(
                f"{name}={value!r} cannot be kept in a store. Set encoder, model, places, granularity or window."
            )
    Detector(**_loaded(_merged(db, shown), {name: options.file(db, name) for name in _WITH_FILES} | files))
    with db.writing():
        if "places" in files and files["places"] != options.file(db, "places"):
            jobs.start(db, Job.REANALYZE)
        options.set_values(db, values := _merged(db, shown))  # another program may have set some since
        for name, content in files.items():
            options.set_file(db, name, content)
    return values


@lru_cache(1)
def zone_names() -> list[str]:
    # "localtime" is a file among the zones, and would mean another zone on each machine.
    return sorted(available_timezones() - {"localtime"} | {"UTC"})


def zone_name(typed: str) -> str:
    """The zone's name in the IANA database, which may be typed in any case."""
    names, sought = {name.casefold(): name for name in zone_names()}, typed.strip().casefold().replace(" ", "_")
    if sought in names:
        return names[sought]
    example = min((name for key, name in names.items() if key.endswith(f"/{sought}")), default="Europe/Helsinki")
    raise OptionError(f'there is no time zone "{shortened(typed, 60)}". Give a name such as {example}, or UTC.')


def detector_options(db: Database) -> tuple[options.Options, dict[str, Any]]:
    """As they are stored, and as `Detector` takes them."""
    with db.reading():
        stored = options.get(db)
        return stored, _loaded(stored.values, {name: options.file(db, name) for name in _WITH_FILES})


def gazetteer_of(db: Database) -> "Gazetteer":
    """With the store's own places."""
    return _gazetteer(options.file(db, "places"))


@lru_cache(4)
def _gazetteer(places: bytes | None) -> "Gazetteer":
    from firststory.analysis.places import Gazetteer
    from firststory.analysis.places.own import with_own_places

    return with_own_places(Gazetteer.load(), msgspec.json.decode(places)) if places else Gazetteer.load()


def _merged(db: Database, given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in (options.get(db).values | given).items() if value is not None}


def _loaded(values: dict[str, Any], files: dict[str, bytes | None]) -> dict[str, Any]:
    from firststory.detection.linker.model import Model

    loaded = dict(values)
    if "places" in values:
        loaded["places"] = msgspec.json.decode(files["places"] or b"[]")
    if model := files["model"]:
        loaded["model"] = Model.load(io.BytesIO(model))
    elif "model" in values and not Path(values["model"]).is_file():  # it was gone when the store was migrated
        raise InputError(
            f"the store's model {values['model']} is gone. Configure it again.",
            Remedy("Name its file", Command.SET_MODEL),
        )
    return loaded


def _content(option: str, value: Any) -> bytes:
    from firststory.analysis.places import Gazetteer
    from firststory.analysis.places.own import describe_own, read_own
    from firststory.detection.linker.model import Model

    if option == "places":
        describe_own(records := read_own(value), Gazetteer.load())  # here an error can name the file and the row
        return msgspec.json.encode([record for _, record in records], enc_hook=str)
    (value if isinstance(value, Model) else Model.load(value)).save(saved := io.BytesIO())
    return saved.getvalue()


def _name_of(value: Any) -> str:
    return str(Path(value).resolve()) if isinstance(value, str | PathLike) else "given in Python"
