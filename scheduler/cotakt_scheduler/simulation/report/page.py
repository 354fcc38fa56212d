"""The parts of a printable page that needs no network and no script. All text that they get is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from string import Template

MOST_COLUMNS = 4  # Of figures, in a table that fits across A4.
_LONGEST_FIGURE, _LONGEST_ROW, _SHORT_TABLE = 22, 76, 8  # In characters, characters and rows.


def page(title: str, subtitle: str, body: str) -> str:
    """`body` is HTML."""
    template = (resources.files(__package__) / "page.html").read_text(encoding="utf-8")
    return Template(template).substitute(title=escape(title), subtitle=escape(subtitle), body=body)


def section(heading: str, *parts: str, level: int = 2) -> str:
    """`parts` are HTML. A section with none is left out."""
    body = "".join(parts)
    return f"<section><h{level}>{escape(heading)}</h{level}>{body}</section>" if body else ""


def paragraph(text: str, style: str = "") -> str:
    return f'<p class="{style}">{escape(text)}</p>' if text else ""


def items(lines: Iterable[str]) -> str:
    body = "".join(f"<li>{escape(line)}</li>" for line in lines)
    return f"<ul>{body}</ul>" if body else ""


def callout(lines: Sequence[str], style: str = "answer") -> str:
    """A box whose first line stands out. `style` is "answer" or "warning"."""
    return f'<div class="callout {style}">{"".join(map(paragraph, lines))}</div>' if lines else ""


def grid(figures: Iterable[str]) -> str:
    body = "".join(figures)
    return f'<div class="grid">{body}</div>' if body else ""


def table(
    head: Sequence[str], rows: Sequence[Sequence[str]], marked: int | None = None, *, words: bool = False
) -> str:
    """Each row begins with its heading, and one that has only that heads the rows below.

    The `marked` row stands out. Cells are figures, set to the right, unless they are `words`. What follows a
    figure in brackets, such as its interval, is set small.
    """
    if not rows:
        return ""
    top = "".join(f'<th scope="col">{escape(name)}</th>' for name in head)
    body = ""
    for index, (label, *cells) in enumerate(rows):
        if not cells:
            body += f'<tr class="group"><th scope="rowgroup" colspan="{len(head)}">{escape(label)}</th></tr>'
            continue
        own = "".join(f"<td>{escape(cell) if words else _figure(cell)}</td>" for cell in cells)
        style = ' class="marked"' if index == marked else ""
        body += f'<tr{style}><th scope="row">{escape(label)}</th>{own}</tr>'
    content = f"<thead><tr>{top}</tr></thead><tbody>{body}</tbody>"
    across = sum(
        max(len(row[index]) for row in rows if len(row) > index) for index in range(1, max(map(len, rows)))
    )
    styles = ["words" if words else "stacked" if across > _LONGEST_ROW else "figures"]
    styles += ["short"] * (len(rows) <= _SHORT_TABLE)
    return f'<div class="wide"><table class="{" ".join(styles)}">{content}</table></div>'


def _figure(cell: str) -> str:
    value, bracket, rest = cell.partition(" (")
    if not bracket or len(value) > _LONGEST_FIGURE:
        return escape(cell)
    return f"<span>{escape(value)} <small>({escape(rest)}</small></span>"
