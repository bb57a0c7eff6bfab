"""What a report is made of. Everything here is plain text, which the template escapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Figure:
    """A drawing, with a sentence on how to read it. Make one with `figures.drawn`."""

    name: str
    """Unique in the report; the figure is also saved as `<name>.svg`."""
    title: str
    how_to_read: str
    svg: str
    wide: bool = False


@dataclass(frozen=True)
class Table:
    """A small table whose cells are already worded and rounded."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    how_to_read: str = ""


@dataclass(frozen=True)
class Folded:
    """Blocks that stay out of sight until their title is opened."""

    title: str
    blocks: Sequence["Block"]


Block = str | Figure | Table | Folded
"""A paragraph, a figure, a table, or several of them folded away."""


@dataclass(frozen=True)
class Section:
    """One question about the class, and what it adds to the cards of the people shown."""

    title: str
    blocks: Sequence[Block]
    headline: str = ""
    """One sentence for the terminal."""
    people: Mapping[int, str] = field(default_factory=dict)
    """A sentence for each unit that is shown, by the unit's number."""
