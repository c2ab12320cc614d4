"""The playground: its mathematics against gplib, and every way of handling it."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from gplib import GP
from gplib.course.playground import DEFAULT_STATE
from gplib.kernels import (
    RBF,
    Brownian,
    Constant,
    Linear,
    Matern,
    Periodic,
    Polynomial,
    RationalQuadratic,
    White,
)
from tests.browser.firefox import in_both_browsers
from tests.browser.pages import PHONE
from tests.browser.playground import (
    as_query,
    as_table,
    evidence,
    follow,
    maximise,
    paste,
    pixel,
    press,
    run_copied_python,
    shown,
    state,
)

pytestmark = pytest.mark.slow

RNG = np.random.default_rng(0)
X = np.round(RNG.uniform(0, 5, 50), 2)
Y = np.round(np.sin(2 * X) + 0.3 * RNG.standard_normal(50), 2)
DATA = f"noise=0.07&{as_query(X, Y)}"
KERNELS = {
    "RBF_0.6_1.7": RBF(0.6, 1.7),
    **{f"Matern_{nu}_0.6_1.7": Matern(0.6, 1.7, nu=nu) for nu in (0.5, 1.5, 2.5)},
    "RationalQuadratic_0.6_0.4_1.7": RationalQuadratic(0.6, 1.7, alpha=0.4),
    "Periodic_0.6_1.3_1.7": Periodic(0.6, 1.7, period=1.3),
    "Linear_0.3": Linear(0.3),
    "Polynomial_3_2_0.01": Polynomial(3, 2, 0.01),
    "Constant_1.7": Constant(1.7),
    "White_0.3": White(0.3),
    "Brownian_0.3": Brownian(0.3),
    "Linear_0.3&plus=RBF_0.6_1.7": Linear(0.3) + RBF(0.6, 1.7),
    "Linear_0.3&times=RBF_0.6_1.7": Linear(0.3) * RBF(0.6, 1.7),
}
IS_UNCOVERED = """element => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return [top + 2, bottom - 2].every(
        y => document.elementFromPoint((left + right) / 2, y) === element
    );
}"""


def centred(page):
    page.locator(".gp-plot").evaluate("plot => plot.scrollIntoView({block: 'center'})")
    return page


@in_both_browsers
def test_every_kernel_and_its_copied_python_agree_with_gplib(bare_playground):
    page = bare_playground
    offered = page.get_by_label("kernel", exact=True).locator("option")
    assert set(offered.evaluate_all("all => all.map(o => o.value)")) == {
        query.split("_")[0] for query in KERNELS
    }
    for query, kernel in KERNELS.items():
        follow(page, f"kernel={query}&{DATA}")
        copied = run_copied_python(page)
        grid, mean, variance, covariance, prior, terms = shown(
            page, "grid", "mean", "variance", "covariance", "prior", "evidence"
        )
        for posterior in (GP(kernel, 0.07).condition(X, Y), copied["posterior"]):
            f = posterior.joint(copied["grid"])
            pairs = [
                (mean, f.mean),
                (variance, f.variance),
                (covariance, f.covariance),
                (prior, kernel(grid)),
                (terms["total"], posterior.log_marginal_likelihood),
                (terms["fit"], -Y @ posterior.alpha / 2),
                (terms["complexity"], -np.log(np.diag(posterior.cholesky)).sum()),
            ]
            for got, expected in pairs:
                assert_allclose(got, expected, rtol=0, atol=1e-8, err_msg=query)


@in_both_browsers
def test_a_mouse_adds_drags_removes_and_copies(open_playground):
    page = centred(open_playground(permissions=["clipboard-read", "clipboard-write"]))
    for label in page.locator(".gp-name, .gp-tick-x, .gp-tick-y").all()[::2]:
        label.click()
    assert state(page) == DEFAULT_STATE
    page.mouse.click(*pixel(page, 3, 2))
    assert_allclose(state(page)["points"][-1], [3, 2], atol=0.04)
    page.mouse.down()
    page.mouse.move(*pixel(page, 4.5, -4), steps=3)
    page.mouse.up()
    assert_allclose(state(page)["points"][6:], [[4.5, -3]], atol=0.04)
    press(page, "Undo")  # the whole drag
    assert_allclose(state(page)["points"][6:], [[3, 2]], atol=0.04)
    press(page, "Remove point")
    assert state(page) == DEFAULT_STATE
    press(page, "Copy as Python")
    expect(page.locator(".gp-message")).to_have_text("Copied.")
    assert "RBF(lengthscale=0.7" in page.evaluate("navigator.clipboard.readText()")


# Only Chromium lets a test touch the screen.
def test_a_finger_adds_and_drags_without_scrolling(open_playground):
    page = centred(open_playground(**PHONE))
    page.touchscreen.tap(*pixel(page, 3, 2))
    expect(page.locator(".gp-point")).to_have_count(7)
    screen, scrolled = page.context.new_cdp_session(page), page.evaluate("scrollY")
    for kind, y in [("touchStart", 2), ("touchMove", 0), ("touchMove", -2)]:
        touch = dict(zip("xy", pixel(page, 3, y), strict=True))
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [touch]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert_allclose(state(page)["points"][6:], [[3, -2]], atol=0.08)
    assert page.evaluate("scrollY") == scrolled


@in_both_browsers
def test_a_keyboard_does_everything(open_playground):
    page = open_playground()
    page.get_by_role("button", name="Add a point").press("Enter")
    x, y = state(page)["points"][6]
    for key in ("ArrowLeft", "ArrowUp", "Shift+ArrowUp"):
        page.keyboard.press(key)
    assert_allclose(state(page)["points"][6], [x - 0.1, y + 0.11])
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Delete")
    assert [point[0] for point in state(page)["points"][4:]] == [2, x - 0.1]
    page.keyboard.press("PageUp")
    page.keyboard.press("Delete")
    assert [point[0] for point in state(page)["points"][3:]] == [1.5, x - 0.1]
    page.keyboard.press("Control+z")
    assert len(state(page)["points"]) == 6
    page.get_by_label("combine with").press("ArrowDown")
    page.keyboard.press("ArrowDown")
    page.get_by_label("period").press("End")
    assert state(page)["operation"] == "product"
    assert state(page)["kernels"][1]["period"] == 10


@in_both_browsers
def test_an_arrow_key_moves_a_slider_and_the_draws_one_small_step(bare_playground):
    page = bare_playground
    curve, slider = page.locator(".gp-draw").first, page.get_by_label("length-scale")

    def heights():
        return np.array(re.findall(r" (-?[\d.]+)", curve.get_attribute("d")), float)

    for key, least, most in [
        ("ArrowRight", 1.03, 1.1),
        ("ArrowDown", 0.9, 0.97),
        ("Shift+ArrowUp", 1.001, 1.01),
    ]:
        before, old = heights(), state(page)["kernels"][0]["lengthscale"]
        slider.press(key)
        assert least < state(page)["kernels"][0]["lengthscale"] / old < most
        assert 0 < np.abs(heights() - before).max() < 16  # pixels
    slider.press("End")
    slider.press("ArrowRight")
    assert state(page)["kernels"][0]["lengthscale"] == 20
    still = curve.get_attribute("d")
    page.get_by_label("Animate draws").check()
    expect(curve).not_to_have_attribute("d", still)


@in_both_browsers
def test_undo_goes_back_through_everything_that_replaced_the_points(bare_playground):
    page, menu = bare_playground, bare_playground.get_by_label("Examples and series")
    changes = [
        lambda: press(page, "Clear"),
        lambda: menu.select_option("jump"),
        lambda: paste(page, as_table([1990, 1991, 1995], [5, 7, 6])),
        lambda: maximise(page),
        lambda: menu.select_option("nile"),
        lambda: [press(page, "Clear") for _ in range(2)],
        lambda: follow(page, f"kernel=RBF_1_1&{DATA}"),
        lambda: [page.get_by_label("noise variance").press("ArrowUp") for _ in "12"],
        lambda: press(page, "Start again"),
    ]
    earlier = []
    for change in changes:
        earlier.append((state(page), evidence(page)))
        change()
        assert state(page) != earlier[-1][0]
    for expected in reversed(earlier):
        press(page, "Undo")
        assert (state(page), evidence(page)) == expected
    press(page, "Undo")
    expect(page.locator(".gp-message")).to_contain_text("nothing to undo")


@in_both_browsers
def test_on_a_phone_messages_appear_in_view(open_playground):
    page = open_playground("?noise=0.1", viewport=PHONE["viewport"])

    def expect_to_see(selector, text):
        expect(page.locator(selector)).to_contain_text(text)
        page.wait_for_function(IS_UNCOVERED, arg=page.query_selector(selector))

    expect_to_see(".gp-message", "damaged")
    press(page, "Copy link")  # at the far end of the playground
    expect_to_see(".gp-message", re.compile("Copied|would not copy"))
    press(page, "Paste your data")
    page.get_by_label("Two columns").fill("1\t2\n3\t" + "x" * 200)
    press(page, "Use these data")
    expect_to_see(".gp-problem", "Line 2")
    page.get_by_label("Two columns").fill("1\t2")
    press(page, "Use these data")
    expect_to_see(".gp-message", "Read 1 point.")
    press(page, "Maximise the evidence")
    expect_to_see(".gp-message", "at least two points")
    page.set_viewport_size({"width": 375, "height": 450})  # too short to pin the plot
    press(page, "Copy as Python")
    expect_to_see(".gp-message", re.compile("Copied|would not copy"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@in_both_browsers
def test_extreme_settings_and_no_points_are_survived(bare_playground):
    page, huge = bare_playground, "Polynomial_3_30_1"
    follow(page, f"kernel={huge}&times={huge}&{DATA.replace('0.07', '0.0001')}")
    expect(page.locator(".gp-message")).to_have_text("")
    assert evidence(page) < maximise(page)
    press(page, "Clear")
    assert set(shown(page, "mean")[0]) == {0}
    press(page, "Maximise the evidence")
    expect(page.locator(".gp-message")).to_contain_text("at least two points")
    press(page, "Start again")
    assert state(page) == DEFAULT_STATE


def test_a_link_is_followed_though_a_late_save_replaces_the_address(bare_playground):
    follow(bare_playground, f"kernel=RBF_1_1&{DATA}")
    wanted = state(bare_playground)
    press(bare_playground, "Clear")
    bare_playground.evaluate(
        """query => new Promise(done => {
            addEventListener("hashchange", () => done(), { once: true });
            location.hash = query;
            history.replaceState(null, "", "#kernel=RBF_2_2");
        })""",
        f"kernel=RBF_1_1&{DATA}&again",
    )
    assert state(bare_playground) == wanted
