"""Every panel in real JupyterLab. The pictures go to screenshots/, to be looked at."""

import pytest
from lab import wait_for
from playwright.sync_api import expect
from shared import ROOT

from teachkit.figures import theme

ALL_RULES = "go_to_jail=True, doubles='third jails', cards=True"
# Each panel's model, and a colour that its world must show.
PANELS = {
    "minority_game": ("MinorityGame(seed=1)", theme.GREY),
    "whack_a_mole": ("WhackAMole(seed=1)", "#7DB86B"),
    "mousetrap": ("Mousetrap(seed=1)", theme.BLUE),
    "distribution_center": ("DistributionCenter(seed=1)", "#B08552"),
    "monopoly": (f"Monopoly({ALL_RULES}, rounds=500, seed=1)", theme.HEAT[-1]),
    "monopoly_profits": ("MonopolyProfits(rounds=300, seed=1)", None),
    "monopoly_dashboard": (f"Monopoly({ALL_RULES}, rounds=500, seed=1)", theme.HEAT[-1]),
}
OVERFLOW = """panel => [...panel.querySelectorAll("button, label, input, canvas, .tk-table, .tk-chart, .tk-monitor")]
    .filter(part => part.offsetParent && (part.getBoundingClientRect().right > panel.getBoundingClientRect().right
        || part.matches("button, label") && part.scrollWidth > part.clientWidth + 1))
    .map(part => part.outerHTML.slice(0, 200))"""


@pytest.fixture(scope="module")
def cells():
    return [
        f"from teachkit import models, panels\n{name} = panels.{name}(models.{model})\n{name}"
        for name, (model, _) in PANELS.items()
    ]


def test_each_panel_paints_goes_and_stops_and_fits_every_screen(run_cells, cells):
    notebook = run_cells(*cells)
    notebook.page.set_viewport_size({"width": 1366, "height": 1600})
    for index, (name, (_, color)) in enumerate(PANELS.items()):
        panel = notebook.panel(index).wait_until_painted()
        expect(panel.counter).to_have_text("ticks: 0")
        panel.button("Step").click()
        expect(panel.counter).to_have_text("ticks: 1")
        if name not in ("mousetrap", "distribution_center"):  # which would be over before they could be stopped
            panel.slider("speed").press("ArrowRight")
        panel.button("Go").click()
        wait_for(lambda panel=panel: panel.ticks >= 8)
        assert panel.going
        panel.button("Go").click()
        wait_for(lambda name=name: not notebook.ask(f"{name}.buttons['Go'].value"))
        stopped = notebook.ask(f"{name}.model.ticks")
        notebook.page.wait_for_timeout(400)
        assert notebook.ask(f"{name}.model.ticks") == stopped
        expect(panel.counter).to_have_text(f"ticks: {stopped}")
        if color:
            expect(panel.root.locator("canvas")).to_have_attribute("data-tick", str(stopped))
            assert color in panel.colors_in_world()
        for chart in panel.root.locator(".tk-chart").all():
            expect(chart.locator(".trace path").first).to_be_attached()
    assert notebook.ask("len(__import__('teachkit').ui.screens._pages_with_plotly)") == 1

    board = notebook.panel(list(PANELS).index("monopoly")).root
    board.locator("canvas").hover(position={"x": 20, "y": board.locator("canvas").bounding_box()["height"] - 20})
    expect(board.locator(".tk-tip")).to_contain_text("in jail: ")

    for look in ("light", "dark", "narrow"):
        if look == "dark":
            notebook.set_theme("Dark")
        if look == "narrow":
            notebook.set_theme("Light")
            notebook.page.set_viewport_size({"width": 480, "height": 2400})
        notebook.page.wait_for_timeout(1500)
        for index, name in enumerate(PANELS):
            root = notebook.panel(index).root
            root.screenshot(path=ROOT / "screenshots" / f"{name}-{look}.png")
            assert root.evaluate(OVERFLOW) == []
            left, world = (root.locator(part).bounding_box() for part in (".tk-left", ".tk-right"))
            assert (world["y"] >= left["y"] + left["height"]) == (look == "narrow")
