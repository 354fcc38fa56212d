"""Calls the board as a script would."""

import json
import urllib.error
import urllib.request


def post(url, name, body=None, token=None, headers=None):
    """The HTTP status, and the answer."""
    data = body if isinstance(body, bytes) else json.dumps(body or {}).encode()
    headers = {"Content-Type": "application/json", **(headers or {})}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    try:
        response = urllib.request.urlopen(urllib.request.Request(f"{url}api/{name}", data, headers))
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response.status, json.load(response)
