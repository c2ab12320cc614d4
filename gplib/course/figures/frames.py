"""Every state of a live figure as SVG, packed small enough for a web page."""

import gzip
import io
import json
import re
from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from gplib.course.figures.controls import Slider
from gplib.course.figures.live_figure import LiveFigure, State
from gplib.course.figures.panels import Panel
from gplib.course.style import PANEL_HEIGHT, PANEL_WIDTH

SVG_OPENING = (
    '<svg xmlns="http://www.w3.org/2000/svg" '
    'xmlns:xlink="http://www.w3.org/1999/xlink" '
    f'width="{72 * PANEL_WIDTH:g}pt" height="{72 * PANEL_HEIGHT:g}pt" '
    f'viewBox="0 0 {72 * PANEL_WIDTH:g} {72 * PANEL_HEIGHT:g}" stroke-linejoin="round">'
)


@dataclass(frozen=True)
class Frames:
    """The opening state, and all the states as gzipped JSON.

    The JSON has `pool`, the distinct pieces of SVG text; `frames[state][panel]`, the
    positions in the pool of that picture's pieces; and `captions[state]`. States are
    in the order of `LiveFigure.states`.
    """

    opening_svgs: list[str]
    opening_caption: str
    packed: bytes


def draw_frames(figure: LiveFigure) -> Frames:
    """Draw every state of `figure`."""
    # Inline pictures share a page, so each needs ids of its own.
    digest = sha256(repr((figure.name, figure.alts)).encode()).hexdigest()[:5]
    pool: dict[str, int] = {}
    frames, captions = [], []
    for state in figure.states():
        with figure.drawn(state) as (panels, caption):
            svgs = [to_svg(panel, f"f{digest}{i}") for i, panel in enumerate(panels)]
            if _is_extreme(figure, state):
                _require_unclipped(panels)
        pieces = [re.split(r"(?=<(?:path|defs|image)\b)", svg) for svg in svgs]
        frames.append([[pool.setdefault(p, len(pool)) for p in one] for one in pieces])
        captions.append(caption)
        if state == figure.start:
            opening = svgs, caption
    data = {"pool": list(pool), "frames": frames, "captions": captions}
    text = json.dumps(data, separators=(",", ":"))
    return Frames(*opening, gzip.compress(text.encode("utf-8"), mtime=0))


def to_svg(panel: Panel, id_prefix: str) -> str:
    """A panel as SVG on one line, with its curves rounded to a tenth of a point."""
    buffer = io.StringIO()
    panel.figure.savefig(buffer, format="svg")
    svg = buffer.getvalue()
    # The header holds a style sheet that would apply to the whole page.
    svg = SVG_OPENING + svg[svg.index('<g id="figure_1">') :]
    svg = re.sub(r"<!--.*?-->", "", svg, flags=re.DOTALL)
    svg = re.sub(r"\s+", " ", svg).replace("> <", "><").strip()
    svg = re.sub(r'<g id="[^"]*"', "<g", svg)
    svg = re.sub(r'( id="|href="#|url\(#)', rf"\g<1>{id_prefix}-", svg)
    svg = re.sub(r'(?<= d=")[-\d. MLz]+(?=")', lambda m: _relative(m[0]), svg)
    return re.sub(r'(?<= [xy]=")-?\d+\.\d+', lambda m: f"{float(m[0]):.1f}", svg)


def _relative(path: str) -> str:
    """Polylines as steps from point to point, which repeat and so compress well."""
    parts = []
    for line in path.split("M")[1:]:
        numbers = line.replace("L", " ").replace("z", " ").split()
        # Browsers add the steps in single precision, so keep far-off points in reach.
        points = np.array(numbers, dtype=float).reshape(-1, 2).clip(-4e4, 4e4)
        tenths = np.rint(10 * points)
        steps = np.diff(tenths, axis=0, prepend=0).ravel() / 10 + 0.0
        first, rest = steps[:2].tolist(), steps[2:].tolist()
        lines = "l" + " ".join(f"{step:g}" for step in rest) if rest else ""
        parts.append(f"M{first[0]:g} {first[1]:g}{lines}{'z' * ('z' in line)}")
    return "".join(parts).replace(" -", "-")


def _is_extreme(figure: LiveFigure, state: State) -> bool:
    return state == figure.start or all(
        not isinstance(control, Slider) or position in (0, len(control.values) - 1)
        for control, position in zip(figure.controls.values(), state, strict=True)
    )


def _require_unclipped(panels: list[Panel]) -> None:
    for number, panel in enumerate(panels, start=1):
        if sides := panel.overflow():
            raise ValueError(
                f"Text runs off the {' and '.join(sides)} of panel {number}. Shorten "
                "it. The title and the legend share two lines above the axes."
            )
