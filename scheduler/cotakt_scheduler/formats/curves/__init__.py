"""Learning curves with their bands, in one HTML page that needs no network and no script."""

import html
from collections.abc import Iterable
from importlib import resources
from string import Template

from cotakt_scheduler.formats.curves.drawing import Curve, Point, draw

__all__ = ["Curve", "Point", "render"]


def render(title: str, curves: Iterable[Curve]) -> str:
    page = (resources.files(__name__) / "page.html").read_text(encoding="utf-8")
    return Template(page).substitute(title=html.escape(title), figures="\n".join(map(draw, curves)))
