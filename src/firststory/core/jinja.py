"""HTML for notebooks and reports, from the templates of each package. All text is escaped."""

from functools import cache
from typing import TYPE_CHECKING, Any

from firststory.core.wording import counted, one_line, period, shortened, shown_link

if TYPE_CHECKING:
    from jinja2 import Environment


def render(package: str, template: str, /, **values: Any) -> str:
    return _environment(package).get_template(template).render(values)


@cache
def _environment(package: str) -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader(package), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(counted=counted, one_line=one_line, short=shortened, shown_link=shown_link)
    environment.filters.update(thousands="{:,}".format)
    environment.globals.update(period=period)
    return environment
