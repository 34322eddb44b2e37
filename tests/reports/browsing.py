"""Starting the browser, and reading a page in it."""

import re

import numpy as np

CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
]
PHONE = {"viewport": {"width": 320, "height": 700}, "has_touch": True}
SCRIPT = "</script><script>alert(1)</script>"
_BOXES = "all => all.map(x => x.getBoundingClientRect().toJSON()).filter(x => x.width)"
_ON_SCREEN = """(ground, [x, y]) => {
    const points = [x - 360, x, x + 360].map(x => new DOMPoint(x, -y));
    const box = ground.ownerSVGElement.getBoundingClientRect();
    const away = point => Math.abs(point.x - box.x - box.width / 2);
    const seen = points.map(point => point.matrixTransform(ground.getScreenCTM()));
    return seen.sort((a, b) => away(a) - away(b))[0].toJSON();
}"""


def shown(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def boxes(page, selector):
    return page.locator(selector).evaluate_all(_BOXES)


def link_of(page):
    """The address without the file, once the page has had the time to write it."""
    page.wait_for_timeout(350)
    return re.sub(r"^[^?#]*", "", page.evaluate("location.href"))


def on_screen(page, longitude, latitude):
    """Where the map's land has this place."""
    page.locator("#map").scroll_into_view_if_needed()
    point = page.locator("#ground").evaluate(_ON_SCREEN, [longitude, latitude])
    return point["x"], point["y"]


def dots(page, kind="path"):
    """Roughly the centres of the map's symbols on the screen. `kind` is a selector."""
    paths = page.locator(f"#dots {kind}").evaluate_all("x => x.map(y => y.getAttribute('d'))")
    centres = []
    for start, sides in re.findall("M(.*?)l(.*?)z", "".join(paths)):
        corners = np.array([x.split(",") for x in (start, *sides.split())], float).cumsum(axis=0)
        centres.append(corners.mean(axis=0))
    (box,) = boxes(page, "#map")
    return np.reshape(centres, (-1, 2)) + np.array([box["x"], box["y"]])
