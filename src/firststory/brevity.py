"""How much of a field is shown or sent in a message. The stored story, and an export of it, keep all."""

LONGEST_LINE = 500
"""For a headline, a publisher, a name or a label. Real ones are shorter."""
LONGEST_LINK = 8000
"""RFC 9110 asks servers to take no more."""


def shortened(text: str, most: int = LONGEST_LINE) -> str:
    """At most so many characters, and an ellipsis. Cut between words if a space is near, as in Chinese it is not."""
    if len(text.removesuffix("…")) <= most:
        return text
    space = text.rfind(" ", most - 20, most)
    return text[: space if space > 0 else most].rstrip(" ,;:.") + "…"


def web_link(url: str) -> str:
    """A file may give a `javascript:` link, which must reach no page."""
    return url if url[:8].lower().startswith(("http://", "https://")) else ""


def shown_link(url: str) -> str:
    """One that is too long is left out, because a part of it would lead elsewhere."""
    return web_link(url) if len(url) <= LONGEST_LINK else ""
