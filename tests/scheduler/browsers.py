"""A real Chromium."""

import contextlib
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

# Each window would load pages for its address bar, which takes longer than most tests. The list replaces
# Playwright's own, so it repeats what keeps the browser off the network and its pages prompt.
_DISABLED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,SpareRendererForSitePerProcess,"
    "MediaRouter,DialMediaRouteProvider,OptimizationHints,Translate,HttpsUpgrades,PaintHolding,RenderDocument"
)


@contextlib.contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Needs Chromium on PATH: apt install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", f"--disable-features={_DISABLED}"]
        )
