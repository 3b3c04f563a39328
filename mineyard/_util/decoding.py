"""Turns the bytes of a user's file into text."""

import logging
from typing import NamedTuple

from mineyard.errors import FileError

logger = logging.getLogger(__name__)


class Decoded(NamedTuple):
    """A file's text, and the encoding that it was read in."""

    text: str
    encoding: str
    """Its name, for people."""


def decode(content: bytes, source: str, encoding: str | None = None) -> Decoded:
    """Decodes a file's bytes. Raises `FileError`, which names `source`.

    Without `encoding`, chardet detects it. A code page can only be guessed, so that is logged.
    """
    import chardet
    from chardet.registry import lookup_encoding

    if encoding and not lookup_encoding(encoding):
        raise FileError(source, [f"No encoding is named {encoding[:40]!r}. Try utf-8 or windows-1252."])
    name = (
        encoding
        or chardet.detect(
            content,
            max_bytes=len(content) + 1,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            prefer_superset=True,
        )["encoding"]
    )
    if name is None:
        raise FileError(source, ["It is not text: it may be an archive, an old workbook or damaged."])
    try:
        # Old DOS programs end a file with Ctrl-Z.
        text = content.decode(name).lstrip("\ufeff").removesuffix("\x1a")
    except UnicodeDecodeError as error:
        raise FileError(
            source, [f"byte {error.start}: This is not {name}. Save the file as UTF-8."]
        ) from None
    if name.lower().startswith("utf"):
        return Decoded(text, name.upper().removesuffix("-SIG"))
    if text.isascii():
        return Decoded(text, "ASCII")
    if not encoding:
        logger.warning("%s: Read as %s. If that garbles its letters, save it as UTF-8.", source, name)
    return Decoded(text, name)
