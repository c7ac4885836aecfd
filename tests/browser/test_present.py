"""Lecture mode, through Voilà."""

import contextlib
import re
import socket
import subprocess
import sys

from lab import PanelOnPage, wait_for
from playwright.sync_api import expect
from shared import ROOT


@contextlib.contextmanager
def presenting(browser, folder, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from teachkit.cli import main; main()", "present", *arguments]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen([*command, "--no-browser", f"--port={port}"], cwd=folder, stdout=log, stderr=log)
    try:
        url = wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+/", (folder / "log").read_text()), 60)[0]
        with browser.new_context(viewport={"width": 1920, "height": 1080}) as context:
            page = context.new_page()
            page.goto(url)
            yield PanelOnPage(page.locator(".tk-panel")).wait_until_painted()
    finally:
        server.terminate()
        server.wait(30)


def test_a_panel_fills_the_screen_in_large_type_and_works(browser, tmp_path):
    with presenting(browser, tmp_path, "minority-game", "android-memory=5") as panel:
        assert panel.root.bounding_box()["width"] > 1850
        expect(panel.button("Setup")).to_have_css("font-size", "19px")
        expect(panel.root.get_by_role("textbox", name="android_memory")).to_have_value("5")
        panel.button("Go").click()
        wait_for(lambda: panel.ticks > 60)
        panel.page.screenshot(path=ROOT / "screenshots" / "present.png")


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
