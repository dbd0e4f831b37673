"""Draws validation BLEU against minutes of training, as SVG on standard output.

usage: plot_bleu.py LABEL=RUN ...
"""

import json
import math
import sys
from html import escape
from pathlib import Path

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
LEFT, RIGHT, TOP, BOTTOM = 56, 700, 16, 330

Curve = list[tuple[float, float]]


def read_curve(run: Path) -> Curve:
    minutes = 0.0
    points = []
    for line in map(json.loads, (run / "metrics.jsonl").read_text().splitlines()):
        if "train_seconds" in line:
            minutes = line["train_seconds"] / 60
        elif minutes > 0:  # the axis is logarithmic
            points.append((minutes, line["valid_bleu"]))
    return points


def label(x: float, y: float, text: object, anchor: str = "middle", colour: str = "#333") -> str:
    attributes = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}"'
    return f"<text {attributes}>{escape(str(text))}</text>"


def draw(curves: dict[str, Curve]) -> list[str]:
    minutes, scores = zip(*(point for curve in curves.values() for point in curve), strict=True)
    first, last = math.floor(math.log2(min(minutes))), math.ceil(math.log2(max(minutes)))
    low, high = 2 * int(min(scores) / 2), 2 * int(max(scores) / 2) + 2

    def x(time: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(time) - first) / max(last - first, 1)

    def y(bleu: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (bleu - low) / (high - low)

    shapes = [label((LEFT + RIGHT) / 2, BOTTOM + 42, "Minutes of training")]
    shapes.append(f'<g transform="rotate(-90)">{label(-BOTTOM / 2, 18, "Validation BLEU")}</g>')
    for time in (2.0**power for power in range(first, last + 1)):
        shapes.append(f'<path d="M{x(time):.0f} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        shapes.append(label(x(time), BOTTOM + 20, f"{time:g}"))
    for bleu in range(low, high + 1, 2):
        shapes.append(f'<path d="M{LEFT} {y(bleu):.0f}H{RIGHT}" stroke="#ddd"/>')
        shapes.append(label(LEFT - 8, y(bleu) + 4, bleu, "end"))
    for index, (name, curve) in enumerate(curves.items()):
        colour = COLOURS[index % len(COLOURS)]
        places = [(round(x(time), 1), round(y(bleu), 1)) for time, bleu in curve]
        line = " ".join(f"{a},{b}" for a, b in places)
        shapes.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes += [f'<circle cx="{a}" cy="{b}" r="3" fill="{colour}"/>' for a, b in places]
        shapes.append(label(RIGHT - 8, BOTTOM - 20 * (len(curves) - index), name, "end", colour))
    return shapes


if __name__ == "__main__":
    named = [argument.partition("=") for argument in sys.argv[1:]]
    if not named or not all(run for _, _, run in named):
        sys.exit(__doc__)
    print('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 384" font-family="sans-serif"')
    print('font-size="14"><rect width="720" height="384" fill="white"/>')
    print(*draw({name: read_curve(Path(run)) for name, _, run in named}), "</svg>", sep="\n")
