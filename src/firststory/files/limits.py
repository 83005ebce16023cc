"""Limits on input, far above real use. Whatever passes one is refused before it can fill memory."""

MEGABYTE = 1 << 20

STORY_CHARACTERS = 2_000_000
LINE_BYTES = 32 * MEGABYTE
DOCUMENT_BYTES = 32 * MEGABYTE
"""A feed, a page or a text file."""
JSON_VALUE_CHARACTERS = 128 * MEGABYTE
"""One JSON object, which may wrap all the stories. A list at the top is streamed, and has no limit."""
HTML_DEPTH = 5_000
FREE_EXPANSION_BYTES = 64 * MEGABYTE
EXPANSION_RATIO = 200
"""How many times its own size a compressed file may grow to, once past the free allowance. News grows 3 to 10 times."""
SHEET_CELLS = 30_000_000


def decompressed_limit(compressed_bytes: int) -> int:
    return max(FREE_EXPANSION_BYTES, EXPANSION_RATIO * compressed_bytes)
