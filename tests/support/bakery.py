"""A live bakery in the middle of its day, with work running, a rack held, flour short, and an oven down."""

from datetime import UTC, datetime, timedelta

from google.protobuf.json_format import ParseDict

from cotakt.v1 import Event, Site

NOW = datetime(2027, 3, 3, 12, tzinfo=UTC)  # A Wednesday.
DAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY"]


def at(minutes):
    return (NOW + timedelta(minutes=minutes)).isoformat()


def bakery(name="bakery"):
    def baker(name):
        return {"id": name, "kind": "HUMAN", "skills": ["baking"], "shiftPattern": "day"}

    definition = {
        "startTime": at(-2 * 1440 - 360),
        "timeZone": "UTC",
        "objective": {"tardiness": 1, "flowTime": 0.1},
        "shiftPatterns": [
            {"id": "day", "shifts": [{"days": DAYS, "start": "06:00", "end": "18:00"}]},
            {"id": "early", "shifts": [{"days": DAYS, "start": "06:00", "end": "12:30"}]},
        ],
        "agents": [
            baker("ada"),
            baker("ben"),
            *({"id": f"oven-{number}", "kind": "EQUIPMENT", "skills": ["oven"]} for number in (1, 2)),
            {
                "id": "van",
                "kind": "ROBOT",
                "skills": ["carry"],
                "battery": {"capacity": 100, "workPerHour": 60, "chargePerHour": 60, "chargers": ["plug"]},
            },
        ],
        "resources": [{"id": "rack", "capacity": 3}, {"id": "plug"}],
        "materials": [{"id": "flour", "stock": 100}],
    }
    settings = {"eventClock": True, "iterationLimit": 200}
    return ParseDict({"id": name, "definition": definition, "settings": settings}, Site())


def event(minutes, **kind):
    return ParseDict({"id": str((minutes, kind))[:190], "time": at(minutes), **kind}, Event())


def ordered(job, minutes, due):
    """A batch of bread: it keeps a rack from its kneading until it is baked."""

    def step(name, length, skill, **more):
        mode = {"duration": f"{60 * length}s", "crew": [{"skill": skill}], **more}
        return {"id": f"{job}/{name}", "job": job, "type": name, "modes": [mode]}

    hold = {"id": f"{job}/rack", "resource": "rack", "last": f"{job}/bake"}
    return [
        event(
            minutes, taskAdded={"task": step("knead", 30, "baking", consumes={"flour": 1}), "holds": [hold]}
        ),
        event(minutes, taskAdded={"task": step("bake", 60, "oven"), "links": [{"before": f"{job}/knead"}]}),
        event(
            minutes,
            taskAdded={
                "task": step("deliver", 20, "carry") | {"dueTime": at(due)},
                "links": [{"before": f"{job}/bake"}],
            },
        ),
    ]


def worked(task, agent, start, end=None):
    started = event(start, taskStarted={"task": task, "agents": [agent]})
    return [started, event(end, taskFinished={"task": task})] if end is not None else [started]


def history():
    """On two days, batches came at 07:00 and at 14:00. Ada kneads in 20 minutes, and Ben takes 50."""
    events = []
    for day, first, (baker, length) in (
        (d, m, b) for d in (-2, -1) for m in (-300, 120) for b in (("ada", 20), ("ben", 50))
    ):
        job, start = f"old{day}{first}{baker}", 1440 * day + first
        events += ordered(job, start, start + 240) + worked(f"{job}/knead", baker, start, start + length)
        events += worked(f"{job}/bake", f"oven-{1 + (baker == 'ben')}", start + length, start + length + 60)
        events += worked(f"{job}/deliver", "van", start + length + 60, start + length + 80)
    return events


def today():
    events = [
        each for job, due in (("rye", 60), ("wheat", 150), ("spelt", 330)) for each in ordered(job, -70, due)
    ]
    events += worked("rye/knead", "ada", -50, -30) + worked("rye/bake", "oven-1", -30)
    return [
        *events,
        event(-20, wentDown={"agent": "oven-2", "expectedEndTime": at(45)}),
        event(-10, materialCounted={"material": "flour", "amount": 1}),
        event(-10, materialExpected={"material": "flour", "deliveries": [{"time": at(120), "amount": 50}]}),
        event(0, batteryRead={"agent": "van", "level": 25}),
    ]
