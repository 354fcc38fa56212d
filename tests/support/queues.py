"""A queue with a known service level: Poisson arrivals, exponential times, first come first served."""

import math

from cotakt.v1 import Scenario
from cotakt_scheduler.simulation.reading import validated
from tests.support.builder import START

MINUTES, WITHIN = 20, 10  # The mean time of a call, and the wait that counts as in time.


def erlang_c(servers, per_day):
    """The percentage of calls that wait no longer than `WITHIN`."""
    load = per_day * MINUTES / 1440
    if servers <= load:
        return 0.0
    busy = load**servers / math.factorial(servers) * servers / (servers - load)
    waits = busy / (busy + sum(load**count / math.factorial(count) for count in range(servers)))
    return 100 * (1 - waits * math.exp(-(servers - load) * WITHIN / MINUTES))


def call_centre(share, per_day, days=3, count=5):
    step = {
        "id": "answer",
        "modes": [{"duration": {"seconds": 60 * MINUTES}, "crew": [{"skill": "calls"}]}],
        "time": {"shape": "EXPONENTIAL", "mean": {"seconds": 60 * MINUTES}},
    }
    milestone = {"id": "answer", "activities": ["answer"], "within": {"seconds": 60 * WITHIN}, "share": share}
    fields = {
        "site": {"start_time": START.replace(hour=0)},
        "days": days,
        "plain": True,
        "teams": [{"id": "clerk", "count": count, "each": {"kind": "HUMAN", "skills": ["calls"]}}],
        "jobs": [
            {
                "id": "call",
                "arrivals": [{"start": "00:00", "end": "24:00", "count": per_day}],
                "steps": [step],
            }
        ],
        "rule": {"priority": "FIRST_COME", "crew": "LONGEST_FREE", "way": "QUICKEST", "margin": 0},
        "measuring": {"warm_up": {"seconds": 6 * 3600}, "milestones": [milestone]},
    }
    return validated(Scenario(**fields))


def punctual(share=0.5):
    """Four calls of a fixed length come together each day at nine, so two clerks answer half in time."""
    scenario = call_centre(share, 1, days=20, count=1)
    del scenario.jobs[0].arrivals[:]
    scenario.jobs[0].arrivals.add(start="09:00", count=4, exact=True)
    scenario.jobs[0].steps[0].ClearField("time")
    return scenario
