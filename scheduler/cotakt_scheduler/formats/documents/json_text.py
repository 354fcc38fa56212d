"""JSON text to a tree and back."""

import json

from cotakt_scheduler.formats.documents.tree import Tree, make_object
from cotakt_scheduler.formats.files import refusal

_dumps = json.JSONEncoder(ensure_ascii=False).encode


def parse_json(text: str) -> object:
    try:
        return json.loads(text, object_pairs_hook=make_object)
    except json.JSONDecodeError as error:
        cause = f"is not JSON ({error.msg}); look for a missing or extra comma, quote or bracket"
        raise refusal(cause, f"line {error.lineno}, column {error.colno}") from None
    except RecursionError:
        raise refusal("the JSON is nested far deeper than any problem or schedule") from None
    except ValueError:
        raise refusal("the JSON has a number of thousands of digits; correct it") from None


def format_json(tree: Tree) -> str:
    """One line for each task, agent or assignment, so that files can be searched and compared."""
    members = []
    for key, value in tree.items():
        if isinstance(value, list):
            text = "[\n    " + ",\n    ".join(map(_dumps, value)) + "\n  ]"
        else:
            text = _dumps(value)
        members.append(f'\n  "{key}": {text}')
    return "{" + ",".join(members) + "\n}\n"
