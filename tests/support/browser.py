"""Headless Chromium, with as few processes and threads as will do."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from support.needs import chromium

# This list replaces Playwright's own, so it repeats those that would reach for the network.
_OFF = [
    *("MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying", "HttpsUpgrades"),
    # Setting up a new frame for each page of a site is a third of what the page costs.
    *("RenderDocument", "ProactivelySwapBrowsingInstance", "BackForwardCache", "PaintHolding"),
]
_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--disable-software-rasterizer"),
    *("--in-process-gpu", "--enable-features=NetworkServiceInProcess2", "--process-per-site"),
    *("--disable-site-isolation-trials", "--num-raster-threads=1"),
    "--js-flags=--max-opt=1",  # most scripts run once, so optimising them is waste
    f"--disable-features={','.join(_OFF)}",
]
# A spinner, a toast or a caret would have Chromium draw frames for as long as a test waits.
_STILL = """{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("* { animation: none !important; transition: none !important;"
    + " caret-animation: manual }");
  document.adoptedStyleSheets = [sheet];
}"""


@contextmanager
def context(**options):
    path = chromium()
    expect.set_options(timeout=90_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        opened = browser.new_context(viewport={"width": 1366, "height": 768}, **options)
        opened.set_default_timeout(90_000)
        opened.add_init_script(_STILL)
        yield opened
