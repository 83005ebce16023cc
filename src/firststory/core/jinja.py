"""HTML for notebooks, reports and the web app, from the templates of each package. All text is escaped."""

from functools import cache
from typing import TYPE_CHECKING, Any

from firststory.core.wording import counted, day, one_line, period, shortened, shown_link

if TYPE_CHECKING:
    from jinja2 import Environment


def render(package: str, template: str, /, **values: Any) -> str:
    return _cached_environment(package).get_template(template).render(values)


def environment_of(package: str) -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(package), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.auto_reload = False
    environment.filters.update(counted=counted, one_line=one_line, short=shortened, shown_link=shown_link)
    environment.filters.update(thousands="{:,}".format)
    environment.globals.update(day=day, period=period)
    return environment


_cached_environment = cache(environment_of)
