"""The paragraphs of a Word file."""

import io
import zipfile
import zlib

from firststory.core.errors import InputError
from firststory.files.limits import decompressed_limit
from firststory.files.streams import too_compressed

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_BODY = "word/document.xml"


def paragraphs_of(document: bytes, name: str) -> list[str]:
    """Without the pages' headers and footers."""
    from lxml import etree

    paragraphs = []
    try:
        with zipfile.ZipFile(io.BytesIO(document)) as archive, archive.open(_BODY) as body:
            if archive.getinfo(_BODY).file_size > decompressed_limit(len(document)):
                raise too_compressed(name)
            for _, paragraph in etree.iterparse(body, tag=f"{_W}p", resolve_entities=False):
                parts = paragraph.iter(f"{_W}t", f"{_W}br", f"{_W}tab")
                paragraphs.append("".join(part.text or "" if part.tag == f"{_W}t" else " " for part in parts))
                paragraph.clear()
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, EOFError, RuntimeError) as error:
        raise InputError(f"{name} is damaged, locked or not a Word file ({error}). Download it again.") from None
    return paragraphs
