"""Take the picture of the page that the README shows. It needs Playwright, and chromium on PATH."""

import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

import scenegraph_search as sgs
from scenegraph_search.server import Server, Service

QUESTION = "target=sunglasses&searched=hall/console+table"

with Server(Service(sgs.load("family-house"))) as server, sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1440, "height": 760}, device_scale_factor=1.5, reduced_motion="reduce")
    page.goto(f"{server.url}/#{QUESTION}")
    page.wait_for_selector("#stops li")
    page.locator("#target").blur()
    page.screenshot(path=Path(__file__).parents[1] / "docs/images/page.png", full_page=True)
