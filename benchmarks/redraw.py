"""The time to redraw a live figure, as a share of the time that `interact` takes.

Both run in one real kernel, turn by turn, and draw the same function at the same size
in pixels. The time runs from setting the slider until the picture has been sent.
"""

import nbformat
from nbclient import NotebookClient

SET_UP = """
import time

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np

from gplib import GP
from gplib.course import Slider, plots, style
from gplib.course.figures.live_figure import LiveFigure
from gplib.course.figures.panels import SCREEN_DPI
from gplib.course.figures.widgets import FigureWidget
from gplib.kernels import RBF

x, grid = np.linspace(0, 5, 8), np.linspace(-1, 6, 150)
lengthscales = np.geomspace(0.2, 3, 41).round(3).tolist()


def draw(ax, lengthscale):
    posterior = GP(RBF(lengthscale), noise_variance=0.05).condition(x, np.sin(x))
    plots.prediction(ax, grid, posterior.predict_f(grid), posterior.predict_y(grid))
    plots.data(ax, x, np.sin(x))
    ax.set(xlabel="$x$", ylabel="$y$", ylim=(-3, 3))


def draw_with_pyplot(lengthscale):
    size = (style.PANEL_WIDTH, style.PANEL_HEIGHT)
    _, ax = plt.subplots(figsize=size, dpi=SCREEN_DPI)
    draw(ax, lengthscale)
    ax.legend(loc="upper center", ncols=2)
    plt.show()


ours = FigureWidget(LiveFigure(draw, {"lengthscale": Slider(lengthscales)}, "A GP"))
theirs = ipywidgets.SelectionSlider(options=lengthscales)
ipywidgets.interact(draw_with_pyplot, lengthscale=theirs)
"""

MEASURE = """
def seconds(slider, index):
    start = time.perf_counter()
    slider.index = index
    return time.perf_counter() - start


times = [[seconds(s, i) for s in (ours.inputs[0], theirs)] for i in range(1, 41)]
explore_ms, interact_ms = 1000 * np.median(times, axis=0)
print(f"explore {explore_ms:.0f} ms, interact {interact_ms:.0f} ms")
print(f"ratio {explore_ms / interact_ms:.2f} (target: at most 0.6)")
"""

if __name__ == "__main__":
    cells = [nbformat.v4.new_code_cell(source) for source in (SET_UP, MEASURE)]
    notebook = NotebookClient(
        nbformat.v4.new_notebook(cells=cells), timeout=300
    ).execute()
    print("".join(output.get("text", "") for output in notebook.cells[-1].outputs))
