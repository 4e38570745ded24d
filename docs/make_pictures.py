"""Writes report.png and sweep.png by running the tutorial: python docs/make_pictures.py"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright
from snippets import as_script

DOCS = Path(__file__).parent
WIDTH = 1100


def photograph(page, picture):
    """From the top to the end of the first card."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.5)
        tab.goto(page.as_uri())
        card = tab.locator(".card").first.bounding_box()
        top = {"x": 0, "y": 0, "width": WIDTH, "height": card["y"] + card["height"] + 12}
        tab.screenshot(path=picture, full_page=True, clip=top)
        browser.close()


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        folder = Path(name)
        script = as_script(DOCS / "tutorial.md")
        subprocess.run([sys.executable, "-c", script], cwd=folder, check=True)
        photograph(folder / "report.html", folder / "report.png")
        for picture in ("report.png", "sweep.png"):
            colours = Image.open(folder / picture).convert("RGB")
            colours.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
                DOCS / picture, optimize=True
            )
