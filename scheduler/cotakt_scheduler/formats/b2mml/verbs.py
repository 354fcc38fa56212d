"""What a message's envelope says is to be done with its content."""

import enum
import re
from collections.abc import Iterator

from lxml import etree

from cotakt_models.errors import InputError
from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.formats.b2mml.documents import Element, local_name
from cotakt_scheduler.formats.files import refusal


class Action(enum.Enum):
    ADD = enum.auto()  # Also that of content with no envelope or no action code.
    CHANGE = enum.auto()
    REPLACE = enum.auto()
    DELETE = enum.auto()


_VERBS = dict.fromkeys(["Process", "Sync", "Show", "Notify"], Action.ADD)
_VERBS |= {"Change": Action.CHANGE, "Cancel": Action.DELETE}
_ANSWER = "answers another message and changes nothing; give that message itself"
NOT_STATEMENTS = {
    "Get": "asks for data and states none; give the Show message that answers it",
    **dict.fromkeys(["Acknowledge", "Respond", "Confirm"], _ANSWER),
}
_CODES = {"add": Action.ADD, "change": Action.CHANGE, "modified": Action.CHANGE, "delete": Action.DELETE}
_CODES |= {"replace": Action.REPLACE, "replaced": Action.REPLACE, "accepted": Action.ADD}
_VERB = re.compile("|".join([*_VERBS, *NOT_STATEMENTS]))
# A path with no condition, to elements that stand for the whole content.
_WHOLE = re.compile(
    r"(?:[\w:./]*[/:])?\w*(Schedule|Request|SegmentRequirement|Performance|Response|DataArea|Information"
    r"|Definition|ProcessSegment|Person|Equipment|PhysicalAsset|Class)|[./]?"
)


def action_of(envelope: Element, file: str) -> Action:
    """Raises InputError for a message that is no statement, or whose action covers only a part of it."""
    name = local_name(envelope.tag)
    verbs = [child for child in envelope.iterfind("{*}DataArea/*") if _VERB.fullmatch(local_name(child.tag))]
    named = match[0] if (match := _VERB.match(name)) else ""
    for verb in {named, *(local_name(each.tag) for each in verbs)} - {""}:
        if verb in NOT_STATEMENTS:
            raise _refusal(envelope, file, f"the verb {verb} {NOT_STATEMENTS[verb]}")
        if named and verb != named:
            raise _refusal(envelope, file, f"{name} has the verb {verb}; make them agree")
        named = verb
    expressions = [each for verb in verbs for each in verb.iterfind("*/*[@actionCode]")]
    actions = {_coded(each, file) for each in expressions}
    if named == "Cancel":
        actions.add(Action.DELETE)
        actions.discard(Action.CHANGE)
    if actions & {Action.DELETE, Action.REPLACE}:
        _check_whole(expressions, actions, file)
    _check_state_changes(envelope, verbs, file)
    return max(actions, key=lambda action: action.value, default=_VERBS.get(named, Action.ADD))


def envelopes(root: Element, file: str) -> Iterator[Element]:
    """The root, or those under it where it is a batch or a SOAP message. Raises InputError."""
    for element in root.iterfind(".//*[@actionCode]"):
        is_expression = local_name(element.tag).endswith("Expression")
        if not is_expression and _coded(element, file) not in (Action.ADD, Action.CHANGE):
            cause = "has an actionCode of its own, which B2MML does not allow; send it in a Cancel message"
            raise _refusal(element, file, f"{local_name(element.tag)} {cause}")
    yield from (parent for area in root.iter("{*}DataArea") if (parent := area.getparent()) is not None)


def _coded(element: Element, file: str) -> Action:
    code = element.get("actionCode", "")
    if (action := _CODES.get(fold(code))) is None:
        advice = "use Add, Change, Replaced or Delete"
        raise _refusal(element, file, f"the actionCode {quote(code)} does not say what to do; {advice}")
    return action


def _check_whole(expressions: list[Element], actions: set[Action], file: str) -> None:
    advice = "send what is deleted or replaced in a message of its own"
    if len(actions) > 1:
        raise _refusal(expressions[0], file, f"the message has several actions; {advice}")
    for expression in expressions:
        if len(path := (expression.text or "").strip()) > 200 or not _WHOLE.fullmatch(path):
            raise _refusal(expression, file, f"the action is for a part, {quote(path)}; {advice}")


def _check_state_changes(envelope: Element, verbs: list[Element], file: str) -> None:
    for change in (each for verb in verbs for each in verb.iterfind(".//{*}ToStateCode")):
        states = (each for each in envelope.iter(etree.Element) if local_name(each.tag).endswith("State"))
        if fold(state := change.text or "") not in {"", *(fold(each.text or "") for each in states)}:
            advice = "give it as the state of each request, segment or response that it is for"
            raise _refusal(change, file, f"the change to {quote(state.strip())} names no element; {advice}")


def _refusal(element: Element, file: str, cause: str) -> InputError:
    return refusal(cause, f"{file}, line {element.sourceline}")
