"""Real Chromium, and the checks that every page must pass."""

import shutil
from contextlib import asynccontextmanager

import pytest
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import async_playwright, expect

DESKTOP = {"width": 1320, "height": 820}
PHONE = {"width": 360, "height": 740}
QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")

expect.set_options(timeout=30_000)


@asynccontextmanager
async def chromium(*flags):
    if not (path := shutil.which("chromium")):
        pytest.skip("put chromium on PATH to test the pages")
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=path, args=[*QUIET, *flags])


class Tabs:
    """Opens pages, and notes each console error and each request to another host."""

    def __init__(self, browser):
        self.browser, self.faults = browser, []

    async def open(self, site, path, script=None, **options):
        page = await self.browser.new_page(base_url=site.url, viewport=DESKTOP, **options)

        def requested(request):
            if not request.url.replace("ws:", "http:").startswith(f"{site.url}/"):
                self.faults.append(f"request to {request.url}")

        page.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: self.faults.append(f"a script opened {dialog.message}"))
        page.on("request", requested)
        page.on("websocket", requested)
        if script:
            await page.add_init_script(script)
        await page.goto(path)
        return page

    def excuse(self, *texts):
        """Chromium itself logs every refused or failed request, including those that a test brings about."""
        self.faults[:] = [fault for fault in self.faults if not any(text in fault for text in texts)]


async def assert_usable(page):
    """On a light desktop and a dark phone: no axe finding, and nothing wider than the screen."""
    for size, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
        await page.set_viewport_size(size)
        await page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        findings = (await Axe().run(page)).response["violations"]
        assert [(found["id"], [node["html"] for node in found["nodes"]]) for found in findings] == []
        assert await page.evaluate("() => document.documentElement.scrollWidth") <= size["width"]
