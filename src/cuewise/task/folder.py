"""The tables and media beside a task. Nothing outside its folder is ever read."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path

from cuewise.errors import CuewiseError, listed
from cuewise.task.document import Mistakes, Word, quoted
from cuewise.task.model import SLOT, filled

MOST_FILES = 5_000
MOST_BYTES = 500_000_000
MEDIA = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".mp4", ".webm")

_OUTSIDE = "is outside the task's folder; put it beside the task, or in a folder there."
_TOO_LARGE = f"takes the task's files past {MOST_BYTES // 10**6} MB; use smaller ones."

Fetch = Callable[[str], bytes | None]
"""Gives a file by its path from the task's folder, or None. A CuewiseError says why it may not."""


def on_disk(folder: Path) -> Fetch:
    """Fetch from a folder, following no link that leads out of it."""
    root = folder.resolve()

    def fetch(name: str) -> bytes | None:
        try:
            path = (root / name).resolve()
            if not path.is_relative_to(root):
                raise CuewiseError(_OUTSIDE)
            if not path.is_file():
                return None
            if path.stat().st_size > MOST_BYTES:
                raise CuewiseError(_TOO_LARGE)
            return path.read_bytes()
        except (OSError, RuntimeError) as error:
            raise CuewiseError(f"cannot be read ({error}); check the file.") from None

    return fetch


class Folder:
    """Gathers the files that a task names."""

    def __init__(self, fetch: Fetch, mistakes: Mistakes) -> None:
        self.files: dict[str, bytes] = {}
        self._fetch, self._mistakes, self._bytes = fetch, mistakes, 0

    def table(self, name: Word) -> bytes | None:
        """Give one file's contents."""
        path = _plain(name)
        return self.files[path] if self._gather([path], name) else None

    def media(
        self, written: Word | None, slots: Mapping[str, Sequence[str]], what: str
    ) -> str | None:
        """Gather every file that a pattern can name, and give the pattern."""
        if not written:
            return None
        pattern, place = _plain(written), written.place
        used = list(dict.fromkeys(SLOT.findall(pattern)))
        if unknown := [slot for slot in used if slot not in slots]:
            known = listed((f"{{{slot}}}" for slot in slots), last="or")
            self._mistakes.add(place, f"{quoted(unknown[0])} is not {what}; use {known}.")
        elif (count := prod(len(slots[slot]) for slot in used)) > MOST_FILES:
            problem = f"this names {count:,} files, and the limit is {MOST_FILES:,}"
            self._mistakes.add(place, f"{problem}; show some cues as text.")
        else:
            levels = product(*(slots[slot] for slot in used))
            paths = [filled(pattern, dict(zip(used, some, strict=True))) for some in levels]
            if any(map(_leaves, paths)) or all(path.lower().endswith(MEDIA) for path in paths):
                self._gather(paths, written)
            else:
                problem = f"{quoted(pattern)} is not a picture or video"
                self._mistakes.add(place, f"{problem}; use {listed(MEDIA, 12, 'or')}.")
        return pattern

    def _gather(self, paths: Sequence[str], written: Word) -> bool:
        missing = []
        for path in paths:
            try:
                if path not in self.files and not self._keep(path):
                    missing.append(quoted(path))
            except CuewiseError as error:
                self._mistakes.add(written.place, f"{quoted(path)} {error}")
                return False
        if missing:
            them = "is missing; put it" if len(missing) == 1 else "are missing; put them"
            self._mistakes.add(written.place, f"{listed(missing, 4)} {them} in the task's folder.")
        return not missing

    def _keep(self, path: str) -> bool:
        if _leaves(path):
            raise CuewiseError(_OUTSIDE)
        if (data := self._fetch(path)) is None:
            return False
        if self._bytes + len(data) > MOST_BYTES:
            raise CuewiseError(_TOO_LARGE)
        self.files[path], self._bytes = data, self._bytes + len(data)
        return True


def _plain(path: str) -> str:
    return str(path).replace("\\", "/").removeprefix("./")


def _leaves(path: str) -> bool:
    """Whether a path could lead out of a folder, on any system."""
    parts = path.replace("\\", "/").split("/")
    return not parts[0] or ".." in parts or parts[0][1:2] == ":" or "\0" in path or "://" in path
