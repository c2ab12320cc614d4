"""The build's kernels draw the frames that any other Python would."""

from matplotlib.textpath import TextToPath

from gplib.course import Slider
from gplib.course.figures.frames import draw_frames
from gplib.course.figures.live_figure import LiveFigure
from tools.runs import SHARE_FORMULAS


def power(ax, n):
    ax.plot([0, n], label=rf"$x^{n}$")
    ax.set_xlabel(r"$\sqrt{x}$")


def test_sharing_the_parsed_formulas_changes_no_frame(monkeypatch):
    figure = LiveFigure(power, {"n": Slider([1, 2])}, "A power")
    alone, method = draw_frames(figure), TextToPath.get_glyphs_mathtext
    monkeypatch.setattr(TextToPath, "get_glyphs_mathtext", method)  # to put it back
    exec(SHARE_FORMULAS, {})
    assert TextToPath.get_glyphs_mathtext is not method
    assert draw_frames(figure) == alone
