"""Lecture mode, through Voilà."""

import psutil
from playwright.sync_api import expect
from shared import ROOT

from harness.lab import presenting, wait_for

KEEP_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); sockets.push(this); }
};
"""


def kernels_in(folder):
    """Those that this test's own server has started."""
    (server,) = [child for child in psutil.Process().children() if child.is_running() and child.cwd() == str(folder)]
    return [child.pid for child in server.children() if child.status() != psutil.STATUS_ZOMBIE]


def test_settings_arrive_and_a_reload_ends_the_old_kernel(browser, tmp_path):
    with presenting(browser, tmp_path, "monopoly", "games=10,000") as panel:
        expect(panel.root.get_by_role("textbox", name="games")).to_have_value("10000")
        (old,) = kernels_in(tmp_path)
        panel.page.reload()
        panel.wait_until_painted()
        wait_for(lambda: not psutil.pid_exists(old))
        assert len(kernels_in(tmp_path)) == 1


def test_the_classroom_is_presented_and_survives_a_reload(browser, tmp_path):
    with presenting(browser, tmp_path, "classroom", "host=127.0.0.1", "port=0", "participants=11") as panel:
        panel.button("Login").click()
        expect(panel.root.locator(".tk-url")).to_contain_text("/play/")
        phone = panel.page.context.new_page()
        phone.goto(panel.root.locator(".tk-url").inner_text())
        phone.get_by_label("Name").fill("Simulated")
        phone.get_by_role("button", name="Join").click()
        panel.button("Go").click()
        phone.get_by_role("button", name="1", exact=True).click()
        expect(panel.counter).to_have_text("ticks: 1")
        panel.page.screenshot(path=ROOT / "screenshots" / "present-classroom.png")
        panel.page.reload()
        expect(panel.counter).to_have_text("ticks: 1")
        panel.button("Login").click()
        expect(panel.root.locator(".tk-progress")).to_have_text("1 connected")


def test_the_page_keeps_its_line_through_the_first_ping_without_a_warning(browser, tmp_path):
    with presenting(browser, tmp_path, "whack-a-mole", script=KEEP_SOCKETS) as panel:
        panel.page.wait_for_timeout(33_000)  # Jupyter pings every 30 s
        assert panel.page.evaluate("sockets.map((socket) => socket.readyState)") == [1]  # one, and open
    assert "ping" not in (tmp_path / "log").read_text().replace("eavesdropping", "")
