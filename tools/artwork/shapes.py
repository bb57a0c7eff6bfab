"""The few SVG elements that the pictures are made of. None needs a style sheet or a font."""


def tag(name: str, *children: str, **attributes: object) -> str:
    """Write one element; `stroke_width` becomes `stroke-width`."""
    written = "".join(
        f' {key.replace("_", "-")}="{round(value, 2) if isinstance(value, float) else value}"'
        for key, value in attributes.items()
    )
    return f"<{name}{written}>{''.join(children)}</{name}>" if children else f"<{name}{written}/>"


def picture(width: int, height: int, *parts: str) -> str:
    frame = {"viewBox": f"0 0 {width} {height}", "width": width, "height": height}
    return tag("svg", *parts, xmlns="http://www.w3.org/2000/svg", **frame) + "\n"


def shape(outline: str, fill: str, **more: object) -> str:
    return tag("path", d=outline, fill=fill, **more)


def line(course: str, colour: str, width: float, **more: object) -> str:
    ends = {"stroke_linecap": "round", "stroke_linejoin": "round"}
    return shape(course, "none", stroke=colour, stroke_width=width, **ends, **more)


def disc(x: float, y: float, radius: float, fill: str, **more: object) -> str:
    return tag("circle", cx=x, cy=y, r=radius, fill=fill, **more)


def fade(name: str, *colours: str) -> str:
    """A gradient from top to bottom, to fill with as `url(#name)`."""
    last = len(colours) - 1
    stops = (tag("stop", offset=i / last, stop_color=colour) for i, colour in enumerate(colours))
    return tag("linearGradient", *stops, id=name, x2=0, y2=1)


def copy(name: str, x: float, y: float, scale: float = 1) -> str:
    return tag("use", href=f"#{name}", transform=f"translate({x:.0f} {y:.0f})scale({scale:.2g})")
