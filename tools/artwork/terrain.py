"""The view ahead of a platoon, and the formations it may move in."""

from math import sin
from random import Random

from shapes import copy, disc, fade, line, picture, shape, tag

# From far to near.
GROUND = {
    "daylight": ["#a9c7b4", "#b7c88c", "#c2c777", "#cdc573"],
    "twilight": ["#7d6a98", "#6b6088", "#5b5776", "#504f66"],
}
LEAVES = {
    "daylight": ["#6d9f8a", "#47865f", "#337448", "#235e38"],
    "twilight": ["#45406c", "#2b3354", "#1b2a40", "#101e2b"],
}
PLANTS = {
    "dense": shape("M-2 2v-14h4V2z", "#3d3028")
    + shape("M0-62 10-42H6l10 17h-6L21-8h-42l11-17h-6l10-17h-4z", "currentColor")
    + shape("M0-62V-8h-21l11-17h-6l10-17h-4z", "#fff", opacity=0.1),
    "scrub": tag("ellipse", rx=15, ry=2, opacity=0.15)
    + shape("M-12 0a5 5 0 0 1 2-9a7 7 0 0 1 13-3a6 6 0 0 1 7 5a4 4 0 0 1 2 7z", "currentColor")
    + shape("M-8-8a6 6 0 0 1 10-3q-6 0-10 3", "#fff", opacity=0.2),
}


def _skyline(height: str, layer: int, x: float) -> float:
    if height == "flat":
        return (262, 280, 315, 375)[layer]
    base, rise, length, shift = (
        (170, 58, 62, 2.2),
        (250, 56, 84, 5.4),
        (318, 48, 112, 3.6),
        (385, 34, 135, -1.6),
    )[layer]
    return base + rise * sin(x / length + shift) + rise / 7 * sin(x / 37 + layer)


def _sky(light: str) -> str:
    if light == "daylight":
        cloud = shape("M0 0a16 16 0 0 1 16-20a26 26 0 0 1 48-6a19 19 0 0 1 26 26z", "#fff", id="c")
        return "".join(
            [
                fade("sky", "#4ba3e3", "#cdeafa", "#fff"),
                shape("M0 0h800v450H0z", "url(#sky)"),
                disc(560, 62, 50, "#fff6c9", opacity=0.35),
                disc(560, 62, 32, "#ffe97d"),
                tag("defs", cloud),
                tag("g", copy("c", 130, 80, 1.1), copy("c", 330, 62, 0.7), opacity=0.9),
            ]
        )
    luck = Random(1)
    stars = "".join(f"M{luck.randrange(800)} {luck.randrange(115)}h0" for _ in range(40))
    return "".join(
        [
            fade("sky", "#141b45", "#54407c", "#f0925f", "#f0925f"),
            shape("M0 0h800v450H0z", "url(#sky)"),
            line(stars, "#fff", 2, opacity=0.7),
            shape("M566 32a30 30 0 1 0 22 44a26 26 0 0 1-22-44", "#fdf0cf"),
        ]
    )


def _plants(height: str, vegetation: str, layer: int) -> str:
    luck, dense = Random(layer), vegetation == "dense"
    count = (130, 110, 44, 16)[layer] if dense else (0, 12, 9, 6)[layer]
    size = (0.36, 0.62, 1.05, 2.1)[layer] if dense else (0, 0.6, 1.0, 1.8)[layer]
    room = 0.4 if height == "flat" and layer < 2 else 1
    spots = []
    for i in range(count):
        x = (i + luck.random()) * 800 / count
        y = _skyline(height, layer, x) + 5 + luck.random() ** 2 * (50, 60, 32, 62)[layer] * room
        # The track stays open, so that the lie of the land shows through the densest wood.
        if abs(x - 400) > (0, 0, 45, 150)[layer]:
            spots.append((y, x, size * luck.uniform(0.85, 1.15)))
    return "".join(copy("p", x, y, scale) for y, x, scale in sorted(spots))


def terrain(light: str, height: str, vegetation: str) -> str:
    parts = [_sky(light), tag("defs", tag("g", PLANTS[vegetation], id="p"))]
    for layer in range(4):
        ridge = " ".join(f"{x} {_skyline(height, layer, x):.1f}" for x in range(0, 801, 10))
        wooded = vegetation == "dense" and layer < 2
        parts.append(shape(f"M0 450 {ridge}V450z", (LEAVES if wooded else GROUND)[light][layer]))
        if layer == 3:
            top = round(_skyline(height, 2, 400))
            track = (
                f"M397 {top}C360 {top + 30} 440 385 310 450H480C500 380 385 {top + 30} 405 {top}z"
            )
            parts.append(shape(track, "#ecdcae" if light == "daylight" else "#8d8292"))
        parts.append(tag("g", _plants(height, vegetation, layer), color=LEAVES[light][layer]))
    return picture(800, 450, *parts)


def formation(name: str) -> str:
    """Three squads from above, moving up the page."""
    wedge = [(0, 0), (-13, 11), (13, 11), (-26, 22), (26, 22)]
    squads = {"column": [(90, 46), (90, 86), (90, 126)], "vee": [(42, 56), (138, 56), (90, 120)]}
    if name == "file":
        people = [(90, 46 + 13 * i) for i in range(9)]
    else:
        people = [(x + across, y + back) for x, y in squads[name] for across, back in wedge]
    return picture(
        180,
        164,
        tag("rect", width=180, height=164, rx=10, fill="#edf2e6"),
        line("M90 31V10m-8 8 8-8 8 8", "#6c7a5e", 3),
        *(disc(x, y, 5.5, "#1f4e79") for x, y in people),
    )
