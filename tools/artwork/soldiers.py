"""A soldier. The uniform fills the picture and the helmet is a detail, as Bryant (2009) found."""

from random import Random

from shapes import disc, fade, line, picture, shape, tag

INK, SKIN, BLACK, WOOD = "#1d221b", "#c99770", "#1b1d20", "#b8672b"
RIFLES = {
    "black": [
        shape("M0-9H62V9H40L0 24zM84 8h17l-9 33-16-4zM118 8h21l3 44-21 2z", BLACK),
        shape("M60-11H150V11H60zM150-10l76 2V8l-76 2zM226-3h52v6h-52z", "#2b2f35"),
        line("M84-12v-12h54l6 12M232-3l4-20 6 20", BLACK, 5),
        line("M162-4v8m12-8v8m12-8v8m12-8v8m12-8v8", "#737b85", 2),
    ],
    "wooden": [
        shape("M116 8h22q2 30 28 48l-14 16q-34-22-36-64", "#8a4420"),
        shape("M0-2 64-8V9L2 27zM82 8h17l-8 33-16-4z", WOOD),
        shape("M62-11H152V10H62zM208-11h26l10 8h34v6h-70zM266-3v-14h6v14z", "#4b5158"),
        shape("M152-13h58V9h-58z", WOOD),
    ],
}


def _blotches(name: str, step: int, ground: str, *colours: str) -> str:
    """A repeating pattern of blocky patches."""
    luck = Random(4)
    layers = [shape(f"M0 0h{20 * step}v{20 * step}H0z", ground)]
    for colour in colours:
        cells = ""
        for _ in range(13):
            x, y = luck.randrange(20), luck.randrange(20)
            for row in range(3):
                x += luck.choice([-1, 0, 1])
                wide = luck.randint(2, 4) * step
                cells += f"M{x * step} {(y + row) % 20 * step}h{wide}v{step}h-{wide}z"
        layers.append(shape(cells, colour))
    size = {"width": 20 * step, "height": 20 * step}
    return tag("pattern", *layers, id=name, patternUnits="userSpaceOnUse", **size)


def _head(helmet: str, face: str) -> list[str]:
    parts = [
        shape("M226 112h28v30q-14 12-28 0z", SKIN),
        shape("M211 66h58v32q-2 32-29 34-27-2-29-34z", SKIN),
        line("M222 84l11 1m14 0 11-1", INK, 2.5),
        disc(228, 91, 1.6, INK) + disc(252, 91, 1.6, INK),
        line("M240 94l-3 12h5M232 116h16", "#7c5238", 2),
    ]
    if face == "covered":
        parts.append(shape("M210 97q15 5 30 0 15 5 30 0l-7 40-23 22-23-22z", BLACK))
    cover = "url(#cover)" if helmet == "patterned" else "#35492f"
    return [*parts, shape("M200 92C192 12 288 12 280 92h-10l-4-15q-26-6-52 0l-4 15z", cover)]


def soldier(uniform: str, helmet: str, rifle: str, face: str) -> str:
    cloth = "url(#cloth)" if uniform == "camouflage" else "#62683a"
    body = [
        shape(
            "M188 284H292q10 70 4 108l-2 76H248l-2-78-6-56-6 56-2 78H186l-2-76q-6-38 4-108z", cloth
        ),
        shape("M222 134q18 18 36 0l40 18-6 142H188l-6-142z", cloth),
        shape("M187 280H293v14H187z", "#40342a"),
        line("M240 148V280M200 172h28v28h-28zM252 172h28v28h-28z", INK, 1.5, opacity=0.6),
        line("M186 338h22v38h-23M294 338h-22v38h23", INK, 1.5, opacity=0.6),
        shape("M186 150q-22 4-28 36l-12 54q0 18 20 20l36-4-4-28-18 1 12-43z", cloth),
        shape("M294 150q22 4 28 36l12 56q2 16-16 50l-26-10 11-38-15-54z", cloth),
        *_head(helmet, face),
        tag(
            "g",
            # A pale edge keeps a dark rifle apart from a dark uniform.
            tag("g", *RIFLES[rifle], stroke="#f4f1e4", stroke_width=5),
            *RIFLES[rifle],
            transform="translate(124 182)rotate(27)",
        ),
        tag("ellipse", cx=197, cy=241, rx=13, ry=12, fill=SKIN),
        tag("ellipse", cx=297, cy=281, rx=14, ry=12, fill=SKIN),
    ]
    outline = {"stroke": INK, "stroke_width": 2, "stroke_linejoin": "round"}
    return picture(
        540,
        390,
        fade("air", "#d5e6ef", "#f4f1e4"),
        _blotches("cloth", 5, "#a9bd6b", "#e0d3a0", "#5d8a3c", "#7a5530", "#1f2a1a"),
        _blotches("cover", 3, "#4c6a3e", "#87a35f", "#1f2a1a"),
        shape("M0 0h540v390H0z", "url(#air)"),
        shape("M0 292q125-44 270-14t270-12V390H0z", "#dfe0cb"),
        shape("M0 344q270-30 540 4V390H0z", "#d8cfb0"),
        tag("g", *body, **outline, transform="translate(30 -10)"),
    )
