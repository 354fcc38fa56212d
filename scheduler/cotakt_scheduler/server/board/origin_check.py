"""Keeps pages from other origins out, on loopback too.

There are no cookies, so a browser never adds a token by itself. What is left to protect is a server with no
tokens, which any page open in a local browser could otherwise reach.
"""

import re

from aiohttp import web

from cotakt_scheduler.server.service.access import ForbiddenError
from cotakt_scheduler.support.addresses import is_loopback

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def check_origin(request: web.Request, *, has_tokens: bool) -> None:
    """Raises ForbiddenError unless the call is from the board's own page, or from no page at all."""
    host = request.headers.get("Host", "")
    name = re.sub(r":[0-9]+$", "", host).strip("[]").lower()
    # Another site can point its own name at loopback, and would then count as the same origin.
    if not has_tokens and name != "localhost" and not is_loopback(name):
        raise ForbiddenError("With no tokens, the board answers only as localhost or a loopback address.")
    fetched_from, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    is_own = fetched_from == "same-origin" if fetched_from else origin in (None, f"{request.scheme}://{host}")
    if not is_own:
        raise ForbiddenError("The board takes no calls from pages of another origin.")
    if request.content_type != "application/json":  # No form can send this, nor any page without asking.
        raise ForbiddenError('A call needs "Content-Type: application/json".')


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers["Cache-Control"] = "no-store" if request.method == "POST" else "no-cache"
