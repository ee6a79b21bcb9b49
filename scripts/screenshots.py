"""Makes the manual's screenshots from the project's own sample.

    .venv/bin/python -m scripts.screenshots

It needs `chromium` on PATH, and works in a throwaway home.
"""

import shutil
import sys
import time
from pathlib import Path

from benchmarks.harness import sandbox
from plasticity import hosts
from tests.support.browser import DESKTOP, PHONE, chromium, serving

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


def main() -> None:
    program = shutil.which("chromium") or sys.exit("The screenshots need chromium on PATH.")
    with sandbox() as machine:
        machine.install()
        hosts.write_sample(machine.paths, time.time())
        machine.run("sweep", "--all", "--model", "none")
        with serving(machine) as (_, link), chromium(program, machine.home) as browser:
            desktop = browser.new_context(**DESKTOP).new_page()
            desktop.goto(link)
            desktop.get_by_role("button", name="Approve", exact=True).first.click()
            desktop.wait_for_selector(".item[data-verdict=approve]")
            desktop.mouse.move(0, 0)
            desktop.screenshot(path=IMAGES / "digest.png")

            signed_in = {"storage_state": desktop.context.storage_state(), "color_scheme": "dark"}
            phone = browser.new_context(**PHONE, **signed_in, device_scale_factor=2).new_page()
            phone.goto(desktop.url)
            phone.locator(".budget").evaluate("box => scrollTo(0, box.offsetTop - 14)")
            phone.screenshot(path=IMAGES / "digest-phone.png")

            desktop.get_by_role("link", name="Insights").click()
            desktop.wait_for_selector(".findings")
            desktop.screenshot(path=IMAGES / "insights.png")
    for path in sorted(IMAGES.glob("*.png")):
        print(f"{path.name}: {path.stat().st_size // 1024} KB")


if __name__ == "__main__":
    main()
