"""Checks for the libraries of the `learning` extra, which a plain install lacks."""

import importlib.metadata
import importlib.util
import json
import shlex

from cotakt_models.errors import Fault, InputError


def install_advice(extra: str) -> str:
    """How to add `extra` to this install. Cotakt is on no index, so its bare name would not do."""
    installed = next(iter(importlib.metadata.distributions(name="cotakt")), None)
    origin = json.loads((installed and installed.read_text("direct_url.json")) or "{}")
    if source := origin.get("vcs_info"):
        requirement = f"cotakt[{extra}] @ {source['vcs']}+{origin['url']}@{source['commit_id']}"
        return f"run `pip install {shlex.quote(requirement)}`"
    return f"run `pip install '.[{extra}]'` in a clone of Cotakt"


def missing_learning(feature: str, *modules: str) -> str | None:
    """The message for the user if any of the `modules` that `feature` imports is not installed."""
    if all(map(importlib.util.find_spec, modules)):
        return None
    return f"{feature} needs the `learning` extra; {install_advice('learning')}"


def require_learning(feature: str, *modules: str) -> None:
    """Raise InputError if any of the `modules` that `feature` imports is not installed."""
    if cause := missing_learning(feature, *modules):
        raise InputError([Fault("", cause)])
