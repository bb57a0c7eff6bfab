"""One look for every figure, and its way into a page as inline SVG."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from cuewise.report.blocks import Figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, SKY, ORANGE, RED = "#0072b2", "#56b4e9", "#e69f00", "#d55e00"
GREEN, PURPLE, GREY, INK = "#009e73", "#cc79a7", "#8a9199", "#1d2730"
SERIES = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, INK, GREY)
MARKERS = "osD^vPX*"

# A figure is drawn about as wide as a phone, so that its text is never scaled down far.
WIDTH, WIDE = 4.6, 9.4
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ec",
    "legend.frameon": False,
    "legend.fontsize": 9,
}


def drawn(
    name: str,
    title: str,
    how_to_read: str,
    draw: Callable[["Axes"], object],
    *,
    height: float = 3.0,
    wide: bool = False,
) -> Figure:
    """Make a figure by calling `draw` on fresh axes. A wide one scrolls sideways on a phone."""
    import matplotlib
    from matplotlib.figure import Figure as Canvas

    out = io.StringIO()
    with matplotlib.rc_context(_STYLE | {"svg.hashsalt": name}), warnings.catch_warnings():
        # Text stays text, so it is the browser's fonts that need the glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = Canvas(figsize=(WIDE if wide else WIDTH, height), layout="tight")
        draw(canvas.add_subplot())
        canvas.savefig(
            out, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
    svg = out.getvalue()
    # Several SVGs share one page, so each one's ids need a prefix.
    svg = re.sub(r"<[^>]+>", lambda tag: _prefixed(tag[0], name), svg[svg.index("<svg") :])
    return Figure(name, title, how_to_read, svg, wide)


def _prefixed(tag: str, name: str) -> str:
    for mark in (' id="', 'href="#', "url(#"):
        tag = tag.replace(mark, f"{mark}{name}-")
    return tag


def short(labels: Sequence[object], most: int = 22) -> list[str]:
    """Cut users' names to a length that an axis has room for."""
    return [text if len(text) <= most else text[: most - 1] + "…" for text in map(str, labels)]
