"""A jet from the side and a little above, so that all four of its cues show at once."""

from shapes import fade, line, picture, shape, tag

INK, DARK, LIGHT = "#26323e", "#7b8b9b", "#b4c1cd"
NOSES = {
    "round": "M190 196H150C92 196 92 262 150 262h40z",
    "cone": "M190 196 36 232 190 262z",
}
COCKPITS = {
    "extended": ("M200 198l44-28H384q26 2 62 28z", "M246 171v26m46-26v26m46-26v26m46-26v26"),
    "bubble": ("M214 198C208 124 312 124 306 198z", "M231 174q4-18 22-21"),
}
# The far one of a pair, then the near one.
WINGS = {
    "swept": ("M400 200 520 72h36L478 200z", "M362 244 536 408h48L452 244z"),
    "delta": ("M380 200 566 78V200z", "M300 244 590 408 580 244z"),
}
TAILS = {
    "flexed": ("M664 210l38-22 46 4-22 22z", "M632 238l44 30 14 62h32l10-66-22-26z"),
    "raised": ("M686 88l52-42h32l-24 42z", "M680 86l62 48h38l-32-48z"),
}


def aircraft(cockpit: str, nose: str, wing: str, tail: str) -> str:
    canopy, frames = COCKPITS[cockpit]
    jet = [
        shape(WINGS[wing][0], DARK),
        shape(TAILS[tail][0], DARK),
        shape("M590 204 684 86h62L706 212z", "#98a7b6"),
        shape("M716 212l30 5v28l-30 5z", "#46525e"),
        shape(canopy, "url(#glass)"),
        line(frames, INK if cockpit == "extended" else "#fff", 3),
        shape(NOSES[nose], "#566473"),
        shape("M190 196H520q110 0 200 12v45q-90 9-200 9H190z", "url(#hull)"),
        line("M214 222H690M330 198v22m150-22v22m120-20v20", INK, 1, opacity=0.3),
        shape(WINGS[wing][1], LIGHT),
        shape(TAILS[tail][1], LIGHT),
    ]
    if tail == "flexed":
        jet.append(shape("M676 268l14 62h32l10-66z", DARK))
    return picture(
        800,
        450,
        fade("sky", "#b9dcf5", "#f1f8fd"),
        fade("hull", "#dbe3ea", "#aab7c4", "#7b8b9b"),
        fade("glass", "#ffe9a8", "#e2a11e"),
        shape("M0 0h800v450H0z", "url(#sky)"),
        shape(
            "M0 450V392a44 44 0 0 1 70-8a52 52 0 0 1 96 12a38 38 0 0 1 62 24a40 40 0 0 1 56 30z",
            "#fff",
        ),
        tag("g", *jet, stroke=INK, stroke_width=2.5, stroke_linejoin="round"),
    )
