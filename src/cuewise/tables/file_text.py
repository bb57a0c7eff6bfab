"""A file's text. A large file that is UTF-8 already stays on disk, where Polars can read it."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np

from cuewise.core.arrays import Ints
from cuewise.tables.files import File
from cuewise.tables.text import as_utf8

LARGE_BYTES = 2**22
TOP_BYTES = 2**18
"""The bytes at a file's start that tell its format and its header."""
_BLOCK_BYTES = 100_000
"""A block of this size stays in the processor's cache while it is looked through."""
_LINE_FEED, _RETURN = b"\n\r"


@dataclass(frozen=True)
class FileText:
    """Text in UTF-8, in memory or on disk."""

    loaded: bytes
    """As `as_utf8` gives it. It is only the start of a text that is on disk."""
    quoted: bool
    """Whether the text has any quotation mark."""
    path: Path | None = None

    def as_bytes(self) -> BinaryIO:
        """Open the text. On disk it may have a byte-order mark, and lines that end in `\\r\\n`."""
        return self.path.open("rb") if self.path else BytesIO(self.loaded)

    def as_lines(self) -> TextIOWrapper:
        """Open the text, as lines that end in `\\n`."""
        return TextIOWrapper(self.as_bytes(), "utf-8-sig")

    def whole(self) -> str:
        """Give all of the text."""
        with self.as_lines() as lines:
            return lines.read()

    def count(self, character: str) -> int:
        """Count an ASCII character."""
        return sum(int(np.count_nonzero(codes == ord(character))) for codes in self._codes())

    def blank_lines(self) -> int:
        """Count the lines that hold nothing but their end."""
        blank = 0
        for codes in self._codes():
            ends = np.flatnonzero(codes == _LINE_FEED)
            lengths = np.diff(ends, prepend=-1) - 1 - (codes[ends - 1] == _RETURN)
            blank += int(np.count_nonzero(lengths == 0))
        return blank

    def _codes(self) -> Iterator[Ints]:
        with self.as_bytes() as stream:
            for lines in _blocks(stream):
                yield np.frombuffer(lines, np.uint8)


def loaded_text(data: bytes) -> FileText:
    """Hold a text that `as_utf8` gave."""
    return FileText(data, b'"' in data)


def left_on_disk(file: File) -> FileText | None:
    """Give the text of a large file that needs no decoding. Any other file gives None."""
    path = file.stored
    if path is None or path != file.path or path.stat().st_size <= LARGE_BYTES:
        return None
    with path.open("rb") as stream:
        top = stream.read(TOP_BYTES) + stream.readline(TOP_BYTES)
        if not top.endswith(b"\n"):  # Such a long line is most likely JSON, which is loaded anyway.
            return None
        quoted = False
        for lines in chain([top.removeprefix(BOM_UTF8)], _blocks(stream)):
            if _needs_decoding(lines):
                return None
            quoted = quoted or b'"' in lines
    return FileText(as_utf8(top, file.name, "utf-8"), quoted, path)


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    while block := stream.read(_BLOCK_BYTES):
        yield block + stream.readline()


def _needs_decoding(lines: bytes) -> bool:
    """Look for another encoding, a byte-order mark, a NUL, or a line that ends in `\\r` alone."""
    try:
        if b"\0" in lines or (not lines.isascii() and "\ufeff" in lines.decode()):
            return True
    except UnicodeError:
        return True
    if b"\r" not in lines:
        return False
    codes = np.frombuffer(lines, np.uint8)
    alone = (codes[:-1] == _RETURN) & (codes[1:] != _LINE_FEED)
    return bool(alone.any()) or lines.endswith(b"\r")
