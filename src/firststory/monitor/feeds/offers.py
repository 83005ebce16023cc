"""The feeds that a web page offers, and the error that asks the user to choose one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from firststory.core.errors import OptionError
from firststory.monitor.feeds import addresses
from firststory.store.records import Plain

NO_FEED = "a web page that offers no feed. Look on the site for a link named RSS, and give that address"


@dataclass(frozen=True, slots=True)
class Offer(Plain):
    """A feed that was found, and could be read."""

    url: str
    title: str
    items: int
    headline: str
    """Of its first item."""


class ChoiceError(OptionError):
    """A web page that offers several feeds. `offers` lists them."""

    def __init__(self, url: str, offers: Sequence[Offer]) -> None:
        super().__init__(f"{addresses.shown(url)[:200]} is {several(offers)}.")
        self.offers = shown(offers)
        self._urls = [offer.url for offer in offers]

    def address(self, offer: Offer) -> str:
        """The address to subscribe to, with the password or key that `offers` hides."""
        return self._urls[self.offers.index(offer)]


def shown(offers: Sequence[Offer]) -> list[Offer]:
    return [replace(offer, url=addresses.shown(offer.url)) for offer in offers]


def several(offers: Sequence[Offer]) -> str:
    listed = ", ".join(offer.url for offer in shown(offers))
    return f"a web page that offers {len(offers)} feeds. Give the address of one: {listed}"
