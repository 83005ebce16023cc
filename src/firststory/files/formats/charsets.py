"""A feed's bytes as text, in the encoding that it names."""

import codecs
import re
from contextlib import suppress

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
_DECLARED = re.compile(r"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_SERVED = re.compile(r"""charset\s*=\s*["']?([\w.-]+)""", re.IGNORECASE)
_MEANT = {"ascii": "utf-8", "utf-16": "utf-8", "gb2312": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949"}
"""What publishers mean by a label. Real UTF-16 has a byte-order mark."""


def feed_text(document: bytes, content_type: str = "", encoding: str | None = None) -> str:
    """The user cannot correct a publisher's feed, so a bad byte becomes U+FFFD instead of an error."""
    return document.decode(encoding or _encoding_of(document, content_type), "replace").removeprefix("\ufeff")


def _encoding_of(document: bytes, content_type: str) -> str:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if document.startswith(mark):
            return encoding
    # The document first, since many servers put one charset on all that they send.
    for label in filter(None, (_DECLARED.match(document[:1000].decode("latin-1")), _SERVED.search(content_type))):
        with suppress(LookupError, UnicodeError):  # it names no encoding of text
            b"\xff".decode(name := codecs.lookup(label[1]).name, "replace")
            return _MEANT.get(name, name)
    return "utf-8"
