"""The fields of a log of cases, and which of a file's columns hold them."""

import re
from collections.abc import Sequence
from string import digits

from cotakt_models.errors import Fault, InputError
from cotakt_models.validation.suggestions import fold, quote
from cotakt_scheduler.formats.logs.columns import position_of
from cotakt_scheduler.formats.logs.options import LogOptions
from cotakt_scheduler.formats.tables.cells import TEXT
from cotakt_scheduler.formats.tables.schema import Column, Table

# Where a file has several of a field's names, the first listed is read. Each may end in "id", "no" and so on.
_NAMES = {
    "case": "case, case:concept:name, trace, encounter, visit, attendance, episode, admission, accession, "
    "job, work order, production order, shop order, order, lot, batch, ticket, request, serial, patient, mrn",
    "activity": "activity, concept:name, step, process step, task, task type, operation, event, event type, "
    "action, stage",
    "start": "start, start time, start timestamp, started, started at, start date time, begin, begin time, "
    "actual start, clock in, time started, start date",
    "end": "end, end time, end timestamp, ended, ended at, end date time, finish, finish time, finished, "
    "finished at, complete, completed, completed at, complete timestamp, completion time, stop, stop time, "
    "actual end, actual finish, clock out, time finished, timestamp, time:timestamp, event time, date time, "
    "time, end date",
    "duration": "duration, activity duration, actual duration, processing time, service time, time worked, "
    "actual time, minutes, hours, seconds",
    "lifecycle": "lifecycle, lifecycle:transition, transition, event type, status, state",
    "date": "date, day, visit date, arrival date, surgery date",
    "arrival": "arrival, arrival time, arrived, arrived at, arrival date time, time of arrival, release, "
    "release time, released, received, created, created at, requested, request time",
    "booked": "booked, booked start, appointment, appointment time, scheduled, scheduled start, "
    "scheduled time, schedule, or schedule, slot",
    "due": "due, due time, due date",
    "kind": "job kind, kind, pathway, case type, patient type, visit type, order type, job type, stream, "
    "product, part, part desc, item, article, procedure, cpt description, cpt, opcs, exam, service, "
    "specialty, speciality, category",
    "priority": "priority, acuity, triage category, triage level, urgency, esi",
    "weight": "job weight",
    "role": "role, org:role, staff role, staff group, job title, grade, team, org:group",
    "person": "person, people, worker, operator, employee, staff, staff member, performed by, done by, user, "
    "assignee, crew, surgeon, anaesthetist, anesthetist, anesthesiologist, nurse, doctor, physician, "
    "clinician, provider, assistant, technician, radiographer, therapist, porter, inspector",
    "equipment": "equipment, machine, work centre, work center, workstation, station, room, theatre, "
    "theater, operating room, or suite, suite, bed, bay, cubicle, chair, scanner, robot",
    "resource": "resource, org:resource, agent",
}
FIELDS = (*_NAMES, "milestone")
PERFORMERS = ("person", "equipment", "resource")
_SEVERAL = (*PERFORMERS, "milestone", "kind", "activity", "case")
_ENDINGS = ("", "id", "no", "nr", "number", "name", "code", "ref", "description", "s")
_UNIT = re.compile(r"\s*[(\[].*[)\]]\s*$|[ _](?:in )?(?:s|secs?|seconds|mins?|minutes|h|hrs?|hours)$", re.I)
_SPELLINGS = {
    field: [fold(name) + ending for name in names.split(", ") for ending in _ENDINGS]
    for field, names in _NAMES.items()
}
# Words that do not say what sort of performer a column holds.
_GENERAL = (
    "person people worker employee staff staffmember performedby doneby user assignee crew equipment "
    "resource orgresource agent"
)
_GENERAL_HEADERS = {name + ending for name in _GENERAL.split() for ending in _ENDINGS}
Chosen = dict[str, list[int]]


def table_for(options: LogOptions) -> Table:
    """The headers by which a file's header row and delimiter are found."""
    named = [header for headers in options.columns.values() for header in headers]
    names = (*named, *(name for names in _SPELLINGS.values() for name in names))
    return Table("Log", "", (Column("case", "case", TEXT, aliases=names),))


def check(options: LogOptions) -> None:
    faults = []
    for name, headers in options.columns.items():
        if name not in FIELDS:
            faults.append(Fault("--column", f"{quote(name)} is not a field; use one of {', '.join(FIELDS)}"))
        elif len(headers) > 1 and name not in _SEVERAL:
            faults.append(Fault("--column", f"{name} is given twice; keep one"))
    if faults:
        raise InputError(faults)


def choose(header: Sequence[str], options: LogOptions, where: str) -> Chosen:
    """The positions that each field is read from. A field that the user names as "" is not read."""
    chosen = {
        name: [position_of(each, header, where) for each in named if each]
        for name, named in options.columns.items()
    }
    plain = [fold(_UNIT.sub("", each[:200])) for each in header]
    plain = [
        each.removeprefix("case") if text.startswith("case:") and each != "caseconceptname" else each
        for each, text in zip(plain, header, strict=True)
    ]
    for name, spellings in _SPELLINGS.items():
        if name not in chosen:
            taken = {position for positions in chosen.values() for position in positions}
            keys = [each.rstrip(digits) for each in plain] if name in PERFORMERS else plain
            usual = [at for each in spellings for at, key in enumerate(keys) if key == each]
            usual += [at for at, text in enumerate(header) if name in PERFORMERS and _ends_in(text, name)]
            usual = [at for at in dict.fromkeys(usual) if at not in taken]
            chosen[name] = usual if name in PERFORMERS else usual[:1]
    return {name: positions for name, positions in chosen.items() if positions}


def label_of(header: str) -> str:
    """What a column's header calls its performers, unless that is as general as "resource"."""
    if fold(header).rstrip(digits) in _GENERAL_HEADERS:
        return ""
    return " ".join(word for word in words_of(header) if word not in _ENDINGS and not word.isdigit())


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())


def _ends_in(header: str, field: str) -> bool:
    """Such as "Triage nurse" or "Recovery bed no"."""
    words = [word for word in words_of(header[:200]) if word not in _ENDINGS]
    return len(words) == 2 and words[0] not in ("to", "by", "seen", "saw") and words[1] in _SPELLINGS[field]
