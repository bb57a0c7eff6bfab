"""The four cards of the weather prediction task, each in its own place, and the two forecasts."""

from shapes import disc, fade, line, picture, shape, tag

# Okabe and Ito's colours; the shapes alone tell the cards apart.
MARKS = [
    ("#0072b2", "m-19-19h38v38h-38z"),
    ("#d55e00", "m0-27 22 27-22 27-22-27z"),
    ("#009e73", "m-21 0a21 21 0 0 0 42 0a21 21 0 0 0-42 0"),
    ("#a8508a", "m0-22 24 42h-48z"),
]


def cards(*levels: str) -> str:
    parts = [fade("felt", "#2c4257", "#1d2d3d"), shape("M0 0h800v340H0z", "url(#felt)")]
    for place, (level, (colour, mark)) in enumerate(zip(levels, MARKS, strict=True)):
        left = 28 + 192 * place
        frame = {"x": left, "y": 40, "width": 168, "height": 260, "rx": 14}
        if level == "absent":
            dashes = {"stroke": "#5d758c", "stroke_width": 2, "stroke_dasharray": 8}
            parts.append(tag("rect", **frame, fill="none", **dashes))
            continue
        marks = "".join(f"M{left + x} {y}{mark}" for x in (52, 116) for y in (98, 170, 242))
        parts += [
            tag("rect", **frame, fill="#fffdf6"),
            line(f"M{left + 11} 51h146v238h-146z", colour, 2),
            shape(marks, colour),
        ]
    return picture(800, 340, *parts)


def outcome(name: str) -> str:
    if name == "sun":
        ray = "M60 6v14M60 100v14M6 60h14M100 60h14"
        rays = line(ray, "#e69f00", 6) + line(ray, "#e69f00", 6, transform="rotate(45 60 60)")
        return picture(120, 120, rays, disc(60, 60, 29, "#f7bd2b"))
    cloud = "M28 74a20 20 0 0 1-2-40a29 29 0 0 1 55-3a22 22 0 1 1 10 43z"
    drops = line("M38 86l-8 22M63 86l-8 22M88 86l-8 22", "#0072b2", 6)
    return picture(120, 120, shape(cloud, "#7f8fa0"), drops)
